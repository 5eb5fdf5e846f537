// The flight recorder: a ring of one group's latest calls, always on.
import type { Method, Operation } from "../backend/operation.js";
import type { DistErrorCode } from "../errors.js";
import { callEnds, callStarts, type CallEvent, type CallRecord } from "./call-record.js";
import { batchPeersOf, Entry, now } from "./entry.js";
import type { TraceFile } from "./trace-file.js";

const CAPACITY = 256;

// Reading the clock is a large part of a small call. So in a burst, which is a run of readings that are
// close together, calls share a reading for their starts and take none for their ends. That needs a
// backend with a coarse clock of its own, or a pause would pass unseen.
const BURST_GAP_MS = 0.04;
const BURST_READINGS = 16;
const CALLS_PER_READING = 32;
/** A gap that counts as a pause. It exceeds the resolution of a backend's clock. */
const PAUSE_MS = 10;

export class Recorder {
  readonly #group: CallEvent["group"];
  readonly #trace: TraceFile | undefined;
  readonly #ring: Entry[] = [];
  /** Pending calls that the ring has overwritten. They are kept only for a trace or a subscriber. */
  readonly #overrun = new Map<number, Entry>();
  #count = 0;
  #lastReading = NaN;
  /** How many more close readings would make a burst. */
  #untilBurst = BURST_READINGS;
  /** How many more calls may share the last reading. */
  #sharesLeft = 0;
  /** The backend's clock that the latest call went by, and what it showed near the last reading. */
  #clock: Float64Array | undefined;
  #clockAtReading = NaN;

  constructor(group: CallEvent["group"], trace: TraceFile | undefined) {
    this.#group = group;
    this.#trace = trace;
  }

  /**
   * The call is about to go to a backend, which has that `callClock`. In a burst nothing is done yet,
   * since nobody can look at the ring before the backend has returned.
   */
  beginUnlessInBurst(
    operation: Operation,
    sync: boolean,
    clock: Float64Array | undefined,
  ): Entry | undefined {
    if (this.#sharesLeft-- > 0 && clock === this.#clock && !this.#isWatched()) return undefined;
    return this.#begin(
      operation.method,
      operation.sequence,
      sync,
      operation,
      this.#readClock(clock),
    );
  }

  /**
   * For a call that has no entry yet, and did not succeed at once. It has a `clock` if it got as far
   * as a backend, and an `operation` if its arguments were sound.
   */
  beginLate(
    method: Method,
    sequence: number,
    sync: boolean,
    operation: Operation | undefined,
    clock: Float64Array | undefined,
  ): Entry {
    return this.#begin(method, sequence, sync, operation, clock ? this.#startInBurst() : now());
  }

  /** The call succeeded before it returned. This is the path that must be quick. */
  completeAtOnce(entry: Entry | undefined, operation: Operation, sync: boolean): void {
    if (entry !== undefined) return this.complete(entry.index, operation);
    entry = this.#nextEntry(operation.method, operation.sequence, sync, this.#startInBurst());
    entry.describe(operation);
    entry.state = "completed";
    if (this.#sharesLeft < 0) this.#end(entry);
  }

  /** Records a success. Pass `operation` if its sender or received size has only now become known. */
  complete(index: number, operation: Operation | undefined): void {
    const entry = this.#takeEntry(index);
    if (!entry) return;
    if (operation) this.#describe(entry, operation);
    entry.state = "completed";
    this.#end(entry);
  }

  fail(index: number, code: DistErrorCode): void {
    const entry = this.#takeEntry(index);
    if (!entry) return;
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

  #begin(
    method: Method,
    sequence: number,
    sync: boolean,
    operation: Operation | undefined,
    start: number,
  ): Entry {
    const last = this.#ring[this.#count % CAPACITY];
    const isWatched = this.#isWatched();
    if (isWatched && last?.state === "pending") {
      this.#overrun.set(last.index, last);
      this.#ring[this.#count % CAPACITY] = new Entry();
    }
    const entry = this.#nextEntry(method, sequence, sync, start);
    this.#describe(entry, operation);
    entry.state = "pending";
    if (isWatched) this.#publish(callStarts, entry);
    return entry;
  }

  #describe(entry: Entry, operation: Operation | undefined): void {
    entry.describe(operation);
    if (this.#trace) entry.batchPeers = batchPeersOf(operation);
  }

  #nextEntry(method: Method, sequence: number, sync: boolean, start: number): Entry {
    const entry = (this.#ring[this.#count % CAPACITY] ??= new Entry());
    entry.index = ++this.#count;
    entry.method = method;
    entry.sequence = sequence;
    entry.sync = sync;
    entry.start = start;
    entry.end = NaN;
    return entry;
  }

  #takeEntry(index: number): Entry | undefined {
    const inRing = this.#ring[(index - 1) % CAPACITY]!;
    if (inRing.index === index) return inRing;
    const entry = this.#overrun.get(index);
    this.#overrun.delete(index);
    return entry;
  }

  /** Decides whether the calls that follow may share this reading. */
  #readClock(clock: Float64Array | undefined): number {
    const time = now();
    const calls = this.#untilBurst === 0 ? CALLS_PER_READING : 1;
    const isClose = time - this.#lastReading < calls * BURST_GAP_MS && clock !== undefined;
    this.#untilBurst = isClose ? Math.max(this.#untilBurst - 1, 0) : BURST_READINGS;
    this.#sharesLeft = this.#untilBurst === 0 ? CALLS_PER_READING - 1 : 0;
    this.#lastReading = time;
    this.#clock = clock;
    // This is the previous call's time, which within a burst is close enough.
    this.#clockAtReading = clock?.[0] ?? NaN;
    return time;
  }

  /** A call's start time, once the backend has updated its clock. A pause in that ends the burst. */
  #startInBurst(): number {
    const since = this.#clock![0]! - this.#clockAtReading;
    if (since <= PAUSE_MS) return this.#lastReading;
    this.#sharesLeft = -1;
    this.#untilBurst = BURST_READINGS;
    return this.#lastReading + since;
  }

  #end(entry: Entry): void {
    entry.end = now();
    // A start by the backend's clock may be a little late.
    entry.start = Math.min(entry.start, entry.end);
    if (this.#isWatched()) this.#publish(callEnds, entry);
  }

  #publish(channel: typeof callStarts, entry: Entry): void {
    const event: CallEvent = { ...entry.toRecord(), group: this.#group };
    this.#trace?.write(event, entry.batchPeers);
    channel.publish(event);
  }
}
