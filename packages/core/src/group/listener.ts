// `messages()`: a call for each `next()`. Nothing is read ahead, so leaving the loop loses no
// message, and a slow loop holds its senders back.
import { messages, type Message } from "../calls/objects.js";
import { checkSignal, type MessagesOptions } from "../calls/options.js";
import { checkTagOrAny } from "../calls/request.js";
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import type { Dispatcher } from "./dispatcher.js";
import type { GroupState } from "./group-state.js";

const NO_MORE = Object.freeze({ done: true, value: undefined });

function checkOptions(options: MessagesOptions, blocking: boolean): MessagesOptions {
  if (typeof options !== "object" || options === null) {
    throw invalidArgument(`the options must be an object, but are ${show(options)}`);
  }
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
  readonly #returned = new AbortController();
  /** Kept here, because the signal that `AbortSignal.any` makes holds them only weakly. */
  readonly #signals: AbortSignal[];
  readonly #options: MessagesOptions;

  constructor(group: GroupState, calls: Dispatcher, options: MessagesOptions) {
    const { tag, signal } = checkOptions(options, false);
    this.#group = group;
    this.#calls = calls;
    this.#signals = signal ? [this.#returned.signal, signal] : [this.#returned.signal];
    this.#options = { tag, signal: AbortSignal.any(this.#signals) };
  }

  next(): Promise<IteratorResult<Message<T>, undefined>> {
    if (isClosed(this.#group) || this.#options.signal!.aborted) return Promise.resolve(NO_MORE);
    return this.#calls.start(messages, this.#options);
  }

  /** Also ends a `next()` that is waiting. */
  return(): Promise<IteratorResult<Message<T>, undefined>> {
    this.#returned.abort();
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
