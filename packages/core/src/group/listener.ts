// `messages()`: a call for each `next()`. Nothing is read ahead, so leaving the loop loses no
// message, and a slow loop holds its senders back.
import { messages, type Message } from "../calls/objects.js";
import { checkIsObject, checkSignal, type MessagesOptions } from "../calls/options.js";
import { checkTagOrAny } from "../calls/request.js";
import { invalidArgument } from "../errors.js";
import type { Dispatcher } from "./dispatcher.js";
import type { GroupState } from "./group-state.js";
import { Work } from "./work.js";

type Step<T> = IteratorResult<Message<T>, undefined>;

const NO_MORE = Object.freeze({ done: true, value: undefined });

function checkOptions(options: MessagesOptions, blocking: boolean): MessagesOptions {
  checkIsObject(options);
  const { tag = "any", signal, ...others } = options;
  for (const [name, value] of Object.entries(others)) {
    if (value === undefined) continue;
    throw invalidArgument(`messages() has no option "${name}", only tag and signal`);
  }
  checkTagOrAny(tag);
  return { tag, signal: signal === undefined ? signal : checkSignal(signal, blocking) };
}

/** After `abort()` a listener throws, as any call does. */
const isClosed = (group: GroupState): boolean => !!group.closeError && !group.aborted.aborted;

export class Listener<T> implements AsyncIterableIterator<Message<T>> {
  readonly #group: GroupState;
  readonly #calls: Dispatcher;
  readonly #options: MessagesOptions;
  /** The calls that `return()` may have to end, oldest first. */
  readonly #waiting: Work<unknown>[] = [];
  #hasReturned = false;

  constructor(group: GroupState, calls: Dispatcher, options: MessagesOptions) {
    this.#group = group;
    this.#calls = calls;
    this.#options = checkOptions(options, false);
  }

  next(): Promise<Step<T>> {
    if (this.#hasReturned || this.#options.signal?.aborted || isClosed(this.#group))
      return Promise.resolve(NO_MORE);
    while (this.#waiting[0]?.isSettled) void this.#waiting.shift();
    const step = this.#calls.start<Step<T>>(messages, this.#options);
    if (step instanceof Work && !step.isSettled) this.#waiting.push(step);
    return step;
  }

  /** Also ends a `next()` that is waiting. */
  return(): Promise<Step<T>> {
    this.#hasReturned = true;
    for (const step of this.#waiting.splice(0)) step.abort();
    return Promise.resolve(NO_MORE);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

export function blockingListener<T>(
  group: GroupState,
  calls: Dispatcher,
  options: MessagesOptions,
): IterableIterator<Message<T>> {
  const checked = checkOptions(options, true);
  return {
    next: () => (isClosed(group) ? NO_MORE : calls.run(messages, checked)),
    [Symbol.iterator]() {
      return this;
    },
  };
}
