// The flight recorder: a ring of one group's latest calls, always on.
import type { Method, Operation } from "../backend/operation.js";
import type { DistErrorCode } from "../errors.js";
import { callEnds, callStarts } from "./call-record.js";
import type { CallEvent, CallRecord } from "./call-record.js";
import { Entry, now } from "./entry.js";
import type { TraceFile } from "./trace-file.js";

const CAPACITY = 256;

// Reading the clock costs a tenth of a small call, so in a burst only the starts are read.
const BURST_GAP_MS = 0.02;
const BURST_LENGTH = 16;

export class Recorder {
  readonly #group: CallEvent["group"];
  readonly #trace: TraceFile | undefined;
  readonly #ring: Entry[] = [];
  #count = 0;
  #lastStart = NaN;
  /** The latest call that did not start hard on the heels of the one before. */
  #burstStart = 0;

  constructor(group: CallEvent["group"], trace: TraceFile | undefined) {
    this.#group = group;
    this.#trace = trace;
  }

  /** There is no `operation` if the call was turned away before it was described. */
  begin(method: Method, sequence: number, sync: boolean, operation: Operation | undefined): Entry {
    const slot = this.#count % CAPACITY;
    let entry = this.#ring[slot];
    // A call that is still pending keeps its entry, to end it with.
    if (entry === undefined || entry.state === "pending") entry = this.#ring[slot] = new Entry();
    entry.index = ++this.#count;
    entry.method = method;
    entry.sequence = sequence;
    entry.label = operation ? operation.label : "";
    entry.sync = sync;
    entry.describe(operation);
    entry.state = "pending";
    entry.code = undefined;
    entry.start = now();
    entry.end = NaN;
    if (!(entry.start - this.#lastStart < BURST_GAP_MS)) this.#burstStart = entry.index;
    this.#lastStart = entry.start;
    if (this.#trace || callStarts.hasSubscribers) this.#publish(callStarts, entry);
    return entry;
  }

  /** The call succeeded before it returned. This is the path that must be quick. */
  completeAtOnce(entry: Entry, operation: Operation): void {
    const inBurst = entry.index - this.#burstStart > BURST_LENGTH;
    if (!inBurst || this.#trace || callEnds.hasSubscribers) return this.complete(entry, operation);
    if (operation.kind !== "collective") entry.describe(operation);
    entry.state = "completed";
  }

  complete(entry: Entry, operation: Operation): void {
    // Only now are the sender and the size of what was received known.
    entry.describe(operation);
    entry.state = "completed";
    this.#end(entry);
  }

  fail(entry: Entry, code: DistErrorCode): void {
    entry.state = "failed";
    entry.code = code;
    this.#end(entry);
  }

  /** Oldest first. */
  records(): CallRecord[] {
    return this.#ring.map((entry) => entry.toRecord()).toSorted((a, b) => a.index - b.index);
  }

  #end(entry: Entry): void {
    entry.end = now();
    if (this.#trace || callEnds.hasSubscribers) this.#publish(callEnds, entry);
  }

  #publish(channel: typeof callStarts, entry: Entry): void {
    const event: CallEvent = { ...entry.toRecord(), group: this.#group };
    this.#trace?.write(event);
    channel.publish(event);
  }
}
