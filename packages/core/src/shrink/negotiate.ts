// Runs the survivors' agreement over a backend's channel, against the clock.
import { deserialize, serialize } from "node:v8";
import { Deadline } from "@rankwise/store/runtime";
import type { SurvivorChannel, SurvivorListener } from "../backend/backend.js";
import { Agreement, type Message, type Quorum, type Step } from "./agreement.js";
import type { RankSet } from "./rank-set.js";

export interface Negotiation {
  readonly rank: number;
  readonly size: number;
  /** The last collective that this rank completed. */
  readonly completed: number;
  readonly quorum: Quorum;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  open(listener: SurvivorListener): SurvivorChannel;
  onLongWait(awaited: number[], waitedMs: number): void;
}

const LONG_WAIT_MS = 30_000;

/** Gives no outcome if the signal fires first. */
export async function negotiate(
  negotiation: Negotiation,
): Promise<{ outcome: Step["outcome"]; suspected: RankSet }> {
  const { rank, size, completed, quorum, timeoutMs, signal } = negotiation;
  const agreement = new Agreement(rank, size, completed, quorum);
  let wake = (): void => {};
  const channel = negotiation.open({
    onMessage(from, bytes) {
      agreement.receive(from, deserialize(bytes) as Message);
      wake();
    },
    onLost(lost, dead) {
      agreement.lose(lost, dead);
      wake();
    },
  });

  const timeOut = (): void => {
    deadline = new Deadline(timeoutMs, timeOut);
    // The immediate lets queued messages be read first, in case this rank's own event loop was blocked.
    setImmediate(() => {
      agreement.timeOut();
      wake();
    });
  };
  let deadline = new Deadline(timeoutMs, timeOut);
  const longWaitMs = Math.min(timeoutMs / 2, LONG_WAIT_MS);
  const warning = new Deadline(longWaitMs, () =>
    negotiation.onLongWait(agreement.awaited(), longWaitMs),
  );
  const onAbort = (): void => wake();
  signal.addEventListener("abort", onAbort);
  try {
    for (;;) {
      // A turn of the event loop lets a burst of messages, such as replayed ones, make a single step.
      await new Promise(setImmediate);
      const news = new Promise<void>((resolve) => (wake = resolve));
      const { message, outcome } = signal.aborted ? agreement.withdraw() : agreement.step();
      if (message) {
        const bytes = serialize(message);
        for (let to = 0; to < size; to++) if (to !== rank) channel.send(to, bytes);
      }
      if (outcome || signal.aborted) return { outcome, suspected: agreement.suspected };
      await news;
    }
  } finally {
    deadline.cancel();
    warning.cancel();
    signal.removeEventListener("abort", onAbort);
  }
}
