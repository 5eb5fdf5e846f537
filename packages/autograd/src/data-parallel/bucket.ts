// Several tensors in one buffer, so that they cross the wire in one call.
import { premulSum, type ProcessGroup } from "@rankwise/core";
import { total } from "../rules/shapes.js";
import { compress, expand, onWire } from "./bfloat16.js";

export type Floats = Float32Array | Float64Array;

export interface BucketFormat {
  Floats: Float32ArrayConstructor | Float64ArrayConstructor;
  /** Whether a rank is left with only its share of each sum. */
  sharded: boolean;
  /** Whether float32 travels as bfloat16. */
  compressed: boolean;
}

/** The length of a rank's share of a tensor. The last shares are padded. */
export const shareLength = (size: number, shares: number): number => Math.ceil(size / shares);

/**
 * The buffer has a row per share, and each row holds that share of every tensor. Unsharded, there is
 * one row, and a tensor's share is all of it.
 */
export class Bucket {
  readonly #group: ProcessGroup;
  readonly #label: string;
  readonly #ownRow: number;
  readonly #rowLength: number;
  readonly #sharded: boolean;
  readonly #floats: Floats;
  readonly #halves: Uint16Array | undefined;
  /** By tensor, then by row. */
  readonly #shares: Floats[][];
  #pending: Promise<void> | undefined;

  constructor(group: ProcessGroup, label: string, sizes: readonly number[], format: BucketFormat) {
    const rows = format.sharded ? group.size : 1;
    const lengths = sizes.map((size) => shareLength(size, rows));
    this.#group = group;
    this.#label = label;
    this.#sharded = format.sharded;
    this.#ownRow = format.sharded ? group.rank : 0;
    this.#rowLength = total(lengths);
    this.#floats = new format.Floats(rows * this.#rowLength);
    this.#halves = format.compressed ? new Uint16Array(this.#floats.length) : undefined;
    let end = 0;
    this.#shares = lengths.map((length) => {
      end += length;
      return Array.from({ length: rows }, (_, row) =>
        this.#row(this.#floats, row).subarray(end - length, end),
      );
    });
  }

  /** This rank's share of a tensor, in place. */
  share(slot: number): Floats {
    return this.#shares[slot]![this.#ownRow]!;
  }

  /** Sets a tensor to `values`, and to zeros where those end. */
  write(slot: number, values: Floats): void {
    this.#shares[slot]!.forEach((share, row) => {
      const part = values.subarray(row * share.length, (row + 1) * share.length);
      share.set(part);
      share.fill(0, part.length);
    });
  }

  /** Starts summing the tensors over the ranks, in the background. The backend multiplies this rank's by `weight`. */
  startSum(weight: number): void {
    if (this.#halves) compress(this.#floats, this.#halves);
    const buffer = this.#halves ?? this.#floats;
    const options = { label: this.#label, op: premulSum(weight) };
    this.#pending = this.#sharded
      ? this.#group.reduceScatterSingle(onWire(this.#row(buffer)), onWire(buffer), options)
      : this.#group.allReduce(onWire(buffer), options);
  }

  finishSum(): void {
    this.#group.waitSync(this.#pending!);
    if (this.#halves) expand(this.#row(this.#halves), this.#row(this.#floats));
  }

  /** Fetches the other ranks' shares, at full precision. */
  gatherShares(): void {
    this.#group.allGatherSingleSync(this.#floats, this.#row(this.#floats), { label: this.#label });
  }

  /** Copies all shares of a tensor into `values`. */
  copyOut(slot: number, values: Floats): void {
    this.#shares[slot]!.forEach((share, row) => {
      const start = row * share.length;
      if (start < values.length) values.set(share.subarray(0, values.length - start), start);
    });
  }

  #row<A extends Floats | Uint16Array>(buffer: A, row = this.#ownRow): A {
    return buffer.subarray(row * this.#rowLength, (row + 1) * this.#rowLength) as A;
  }
}
