// The flight recorder: a ring of one group's latest calls, always on.
import type { Method, Operation } from "../backend/operation.js";
import type { DistErrorCode } from "../errors.js";
import { callEnds, callStarts } from "./call-record.js";
import type { CallEvent, CallRecord } from "./call-record.js";
import { Entry, now } from "./entry.js";
import type { TraceFile } from "./trace-file.js";

const CAPACITY = 256;

// Reading the clock costs a tenth of a small call. So in a burst, which is a run of readings that are
// close together, calls share a reading for their starts and take none for their ends.
const BURST_GAP_MS = 0.04;
const BURST_READINGS = 16;
const CALLS_PER_READING = 8;

export class Recorder {
  readonly #group: CallEvent["group"];
  readonly #trace: TraceFile | undefined;
  readonly #ring: Entry[] = [];
  #count = 0;
  #lastReading = NaN;
  /** How many more close readings would make a burst. */
  #untilBurst = BURST_READINGS;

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
    const isWatched = this.#isWatched();
    if (isWatched) this.#untilBurst = BURST_READINGS;
    if (this.#untilBurst > 0 || entry.index % CALLS_PER_READING === 0) this.#readClock();
    entry.start = this.#lastReading;
    entry.end = NaN;
    if (isWatched) this.#publish(callStarts, entry);
    return entry;
  }

  /** The call succeeded before it returned. This is the path that must be quick. */
  completeAtOnce(entry: Entry, operation: Operation): void {
    if (this.#untilBurst > 0) return this.complete(entry, operation);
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

  // Not a getter: V8 reaches a private one through its slow runtime.
  #isWatched(): boolean {
    return this.#trace !== undefined || callStarts.hasSubscribers || callEnds.hasSubscribers;
  }

  #readClock(): void {
    const time = now();
    if (!(time - this.#lastReading < BURST_GAP_MS)) this.#untilBurst = BURST_READINGS;
    else if (this.#untilBurst > 0) this.#untilBurst--;
    this.#lastReading = time;
  }

  #end(entry: Entry): void {
    entry.end = now();
    if (this.#isWatched()) this.#publish(callEnds, entry);
  }

  #publish(channel: typeof callStarts, entry: Entry): void {
    const event: CallEvent = { ...entry.toRecord(), group: this.#group };
    this.#trace?.write(event);
    channel.publish(event);
  }
}
