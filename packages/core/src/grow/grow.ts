// `grow()`: the members ask each other whether newcomers wait, and hold rounds while some do.
import { setTimeout as sleep } from "node:timers/promises";
import { Deadline } from "@rankwise/store/runtime";
import { allReduce } from "../calls/collectives.js";
import { applyOptions, type CallOptions, type Settings } from "../calls/options.js";
import { DistError, invalidArgument } from "../errors.js";
import type { Dispatcher } from "../group/dispatcher.js";
import type { GroupState } from "../group/group-state.js";
import type { Successor } from "../group/recovery.js";
import { hasSucceededAtOnce } from "../group/work.js";
import { Admission } from "./admit.js";
import type { Elastic } from "./elastic.js";

export interface GrowOptions extends Omit<CallOptions, "label" | "stream"> {
  /** How long to wait for a newcomer. 0 unless given. */
  timeoutMs?: number | undefined;
}

/** What a member brings to a poll, where the highest wins. */
const KEEP_WAITING = 0;
const TIME_IS_UP = 1;
const HAS_REQUESTS = 2;

const PAUSE_MS = 20;
const LABEL = "grow";

function checkOptions({ world: { warnings } }: GroupState, options: GrowOptions): void {
  const settings: Settings = { method: "grow", blocking: false, warnings, label: "", timeoutMs: 0 };
  applyOptions(settings, options, ["timeoutMs"]);
  if (settings.label !== "") warnings.ignored("grow", "label");
}

/** One group's calls of `grow()`. */
export class Grower {
  readonly #group: GroupState;
  readonly #calls: Dispatcher;
  /** The latest poll's outcome. It is kept, since allocating it would cost more than the poll. */
  readonly #outcome = new Int32Array(1);

  constructor(group: GroupState, calls: Dispatcher) {
    this.#group = group;
    this.#calls = calls;
  }

  /** Gives `null`, and no Promise, if it finds at once that nobody waits. Programs ask at every step. */
  grow(options: GrowOptions | undefined): Promise<Successor | null> | null {
    const group = this.#group;
    try {
      if (options !== undefined) checkOptions(group, options);
      this.#checkGroup();
    } catch (error) {
      return Promise.reject(error);
    }
    const { elastic } = group;
    // Nobody can wait at a group that is not elastic, so one program serves jobs of both kinds.
    if (!elastic) return null;
    const lastCompleted = this.#calls.sequence;
    const polled = this.#poll(options?.timeoutMs ? KEEP_WAITING : TIME_IS_UP, options?.signal);
    if (hasSucceededAtOnce(polled) && this.#outcome[0] === TIME_IS_UP) return null;
    return (group.growing = this.#holdRounds(elastic, polled, lastCompleted, options));
  }

  #checkGroup(): void {
    const { terminalError, growing, isWholeJob } = this.#group;
    if (terminalError) throw terminalError;
    if (growing) throw invalidArgument("an earlier grow() is still pending. Await it first");
    if (isWholeJob) return;
    const message =
      "a sub-group cannot grow. Grow the whole job's group, and make new sub-groups of that";
    throw new DistError("ERR_DIST_UNSUPPORTED", message);
  }

  #poll(time: number, signal: AbortSignal | undefined): Promise<void> {
    const watcher = this.#group.rank === 0 ? this.#group.elastic!.watcher : undefined;
    const start = () => this.#reduce(watcher?.hasRequests ? HAS_REQUESTS : time, { signal });
    return watcher?.isStale ? watcher.refresh().then(start) : start();
  }

  #reduce(own: number, { signal, timeoutMs }: CallOptions): Promise<void> {
    this.#outcome[0] = own;
    return this.#calls.start(
      allReduce,
      { op: "max", label: LABEL, signal, timeoutMs },
      this.#outcome,
    );
  }

  async #holdRounds(
    elastic: Elastic,
    firstPoll: Promise<void>,
    lastCompleted: number,
    { timeoutMs = 0, signal }: GrowOptions = {},
  ): Promise<Successor | null> {
    let time = timeoutMs > 0 ? KEEP_WAITING : TIME_IS_UP;
    const deadline = timeoutMs > 0 ? new Deadline(timeoutMs, () => (time = TIME_IS_UP)) : undefined;
    try {
      for (await firstPoll; ; await this.#poll(time, signal)) {
        if (this.#outcome[0] === HAS_REQUESTS) {
          const admission = new Admission(this.#group, this.#calls, elastic, {
            label: LABEL,
            signal,
          });
          const grown = await admission.run(lastCompleted);
          if (grown) {
            grown.group.timeoutMs = this.#group.timeoutMs;
            return grown;
          }
          // Only the time is asked for, or newcomers that keep failing could hold the call for ever.
          await this.#reduce(time, admission.options);
        }
        if (this.#outcome[0] === TIME_IS_UP) return null;
        await sleep(PAUSE_MS);
      }
    } finally {
      deadline?.cancel();
      this.#group.growing = undefined;
    }
  }
}
