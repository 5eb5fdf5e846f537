// How far a rank has got in a group, in memory that its control thread reads, so that a call that
// is not checked sends no message.
import { COLLECTIVE_LANE, linkFrom, linkTo, mirror } from "../lanes.js";
import type { Progress } from "./messages.js";

const METHOD_BYTES = 24;
const SEQUENCE = 0;
const FIRST_MARK = 1;

/**
 * A lane's mark is the sequence number of the last call on the collective lane, and the number of
 * messages so far on a link. Both ends of a lane therefore reach the same marks.
 */
export class Ledger {
  readonly buffer: SharedArrayBuffer;
  readonly #method: Buffer;
  readonly #numbers: BigInt64Array;
  #lastMethod = "";

  static create(size: number): Ledger {
    const numbers = FIRST_MARK + linkTo(size);
    return new Ledger(new SharedArrayBuffer(METHOD_BYTES + 8 * numbers));
  }

  constructor(buffer: SharedArrayBuffer) {
    this.buffer = buffer;
    this.#method = Buffer.from(buffer, 0, METHOD_BYTES);
    this.#numbers = new BigInt64Array(buffer, METHOD_BYTES);
  }

  /** The last collective, on any backend. */
  get sequence(): number {
    return Number(Atomics.load(this.#numbers, SEQUENCE));
  }

  /** `method` is empty for a call that did not come here. */
  recordCollective(sequence: number, method: string): void {
    if (method !== this.#lastMethod) this.#method.write(method.padEnd(METHOD_BYTES), "latin1");
    this.#lastMethod = method;
    Atomics.store(this.#numbers, SEQUENCE, BigInt(sequence));
  }

  mark(lane: number): number {
    return Number(Atomics.load(this.#numbers, FIRST_MARK + lane));
  }

  setMark(lane: number, mark: number): void {
    Atomics.store(this.#numbers, FIRST_MARK + lane, BigInt(mark));
  }

  progressFor(peer: number, ownRank: number): Progress {
    const { sequence } = this;
    const method = sequence > 0 ? this.#method.toString("latin1").trim() : "";
    const marks = [COLLECTIVE_LANE, linkTo(peer), linkFrom(peer)].map(
      (lane) => [mirror(lane, ownRank), this.mark(lane)] as const,
    );
    return { sequence, method: method || undefined, marks };
  }
}
