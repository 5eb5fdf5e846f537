// What the groups that descend from one `initProcessGroup` or `grow()` share, and what is done for them at exit.
import { OptionWarnings } from "../calls/warnings.js";
import type { DistError } from "../errors.js";
import type { TraceFile } from "../recorder/trace-file.js";
import type { Identity } from "../rendezvous/hello.js";
import { EventLoopGuard } from "./event-loop.js";
import { RootCauseTracker } from "./root-causes.js";

interface OpenGroup {
  /** Flushes what was sent, unless a call is pending, which could block the exit on other ranks. */
  closeAtExit(): void;
}

// One listener serves all worlds: one each would trip Node's warning about leaks.
const worldsAtExit = new Set<World>();

function onExit(code: number): void {
  for (const world of worldsAtExit) world.exit(code);
}

export class World {
  readonly members: readonly Identity[];
  /** The backends' names, in the order that the program gave. */
  readonly backends: readonly string[];
  readonly trace: TraceFile | undefined;
  readonly eventLoop = new EventLoopGuard();
  readonly rootCauses = new RootCauseTracker();
  readonly warnings = new OptionWarnings();
  readonly #open = new Set<OpenGroup>();
  // By cause, since a lost rank fails many groups, and seeing that once is enough.
  readonly #unseen = new Map<object, DistError>();
  readonly #seenCauses = new WeakSet<object>();

  constructor(members: readonly Identity[], backends: string[], trace: TraceFile | undefined) {
    this.members = members;
    this.backends = Object.freeze(backends);
    this.trace = trace;
  }

  opened(group: OpenGroup): void {
    this.#open.add(group);
    this.#updateExitHook();
  }

  closed(group: OpenGroup): void {
    this.#open.delete(group);
    if (this.#open.size === 0) this.trace?.close();
    this.#updateExitHook();
  }

  /** Keeps `error` to print at exit, until the program sees it. */
  addUnseen(error: DistError): void {
    const cause = this.rootCauses.causeOf(error);
    if (this.#seenCauses.has(cause)) return;
    this.#unseen.set(cause, error);
    this.#updateExitHook();
  }

  isUnseen(error: DistError): boolean {
    return this.#unseen.has(this.rootCauses.causeOf(error));
  }

  /** The program has seen `error`. With `forGood`, later failures of the same cause count as seen. */
  markSeen(error: DistError, forGood: boolean): void {
    const cause = this.rootCauses.causeOf(error);
    if (forGood) this.#seenCauses.add(cause);
    this.#unseen.delete(cause);
    this.#updateExitHook();
  }

  exit(code: number): void {
    // A crash must look like one to the other ranks, not like an orderly close.
    if (code === 0) for (const group of [...this.#open].toReversed()) group.closeAtExit();
    for (const error of this.#unseen.values()) {
      console.error(`rankwise: the program never saw this ${error.code}: ${error.message}`);
      // Node may have just set its own code for a top-level await that never settled.
      if (code === 0) process.exitCode ||= 1;
    }
  }

  #updateExitHook(): void {
    const listening = worldsAtExit.size > 0;
    if (this.#open.size + this.#unseen.size > 0) worldsAtExit.add(this);
    else worldsAtExit.delete(this);
    if (worldsAtExit.size === 0) process.off("exit", onExit);
    else if (!listening) process.on("exit", onExit);
  }
}
