// What the groups that descend from one `initProcessGroup` share, and their duties at exit.
import { OptionWarnings } from "../calls/warnings.js";
import type { DistError } from "../errors.js";
import type { TraceFile } from "../recorder/trace-file.js";
import type { Member } from "../rendezvous/types.js";
import { EventLoopGuard } from "./event-loop.js";
import { Incidents } from "./incidents.js";

interface OpenGroup {
  /** Delivers what was sent, if that cannot wait on the other ranks' calls. */
  closeAtExit(): void;
}

// One listener serves all worlds: one each would trip Node's warning about leaks.
const worldsWithDuties = new Set<World>();

function onExit(code: number): void {
  for (const world of worldsWithDuties) world.exit(code);
}

export class World {
  readonly members: readonly Member[];
  /** The backends' names, in the order that the program gave. */
  readonly backends: readonly string[];
  readonly trace: TraceFile | undefined;
  readonly eventLoop = new EventLoopGuard();
  readonly incidents = new Incidents();
  readonly warnings = new OptionWarnings();
  readonly #open = new Set<OpenGroup>();
  // By cause, since a lost rank fails many groups, and seeing that once is enough.
  readonly #unseen = new Map<object, DistError>();
  readonly #seenCauses = new WeakSet<object>();

  constructor(members: readonly Member[], backends: string[], trace: TraceFile | undefined) {
    this.members = members;
    this.backends = Object.freeze(backends);
    this.trace = trace;
  }

  opened(group: OpenGroup): void {
    this.#open.add(group);
    this.#updateDuties();
  }

  closed(group: OpenGroup): void {
    this.#open.delete(group);
    if (this.#open.size === 0) this.trace?.close();
    this.#updateDuties();
  }

  /** Keeps `error` to print at exit, until the program sees it. */
  raise(error: DistError): void {
    const cause = this.incidents.causeOf(error);
    if (this.#seenCauses.has(cause)) return;
    this.#unseen.set(cause, error);
    this.#updateDuties();
  }

  isUnseen(error: DistError): boolean {
    return this.#unseen.has(this.incidents.causeOf(error));
  }

  /** `forGood` covers other groups that fail for the same reason later. */
  seen(error: DistError, forGood: boolean): void {
    const cause = this.incidents.causeOf(error);
    if (forGood) this.#seenCauses.add(cause);
    this.#unseen.delete(cause);
    this.#updateDuties();
  }

  exit(code: number): void {
    // A crash must look like one to the other ranks, not like an orderly close.
    if (code === 0) for (const group of [...this.#open].toReversed()) group.closeAtExit();
    for (const error of this.#unseen.values()) {
      console.error(`rankwise: the program never saw this ${error.code}: ${error.message}`);
      if (code === 0) process.exitCode = 1;
    }
  }

  #updateDuties(): void {
    const listening = worldsWithDuties.size > 0;
    if (this.#open.size + this.#unseen.size > 0) worldsWithDuties.add(this);
    else worldsWithDuties.delete(this);
    if (worldsWithDuties.size === 0) process.off("exit", onExit);
    else if (!listening) process.on("exit", onExit);
  }
}
