// Sums weighted gradients over the ranks, sending each bucket as soon as it is full.
import type { ProcessGroup } from "@rankwise/core";
import { Bucket } from "./bucket.js";
import type { BucketFormat, Floats } from "./bucket.js";

export const DEFAULT_BUCKET_BYTES = 1 << 20;

/** Cuts the parameters into runs, last first, which is how a backward pass reaches them. */
function planBuckets(sizes: readonly number[], capacity: number): number[][] {
  const plan: number[][] = [];
  let filled = Infinity;
  for (let parameter = sizes.length - 1; parameter >= 0; parameter--) {
    if (filled + sizes[parameter]! > capacity) {
      plan.push([]);
      filled = 0;
    }
    plan.at(-1)!.push(parameter);
    filled += sizes[parameter]!;
  }
  return plan;
}

/** A round is: `add` and `release` in any order, `finish`, use the shares, `clear`. */
export class GradientSums {
  readonly #plan: number[][];
  readonly #buckets: Bucket[];
  readonly #places: { bucket: Bucket; slot: number }[] = [];
  readonly #released = new Set<number>();
  #started = 0;

  constructor(
    group: ProcessGroup,
    sizes: readonly number[],
    bucketBytes: number,
    format: BucketFormat,
  ) {
    this.#plan = planBuckets(sizes, bucketBytes / format.Floats.BYTES_PER_ELEMENT);
    this.#buckets = this.#plan.map((parameters, index) => {
      const contents = parameters.map((parameter) => sizes[parameter]!);
      const bucket = new Bucket(group, `gradient bucket ${index}`, contents, format);
      parameters.forEach((parameter, slot) => (this.#places[parameter] = { bucket, slot }));
      return bucket;
    });
  }

  add(parameter: number, gradient: ArrayLike<number>, weight: number): void {
    const { bucket, slot } = this.#places[parameter]!;
    bucket.add(slot, gradient, weight);
  }

  /** Declares a gradient complete. Buckets leave in one order, whatever order ranks release in. */
  release(parameter: number): void {
    this.#released.add(parameter);
    while (this.#plan[this.#started]?.every((member) => this.#released.has(member))) {
      this.#buckets[this.#started++]!.startSum();
    }
  }

  /** Sends what is left, and waits for all sums. */
  finish(): void {
    while (this.#started < this.#buckets.length) this.#buckets[this.#started++]!.startSum();
    for (const bucket of this.#buckets) bucket.finishSum();
  }

  /** This rank's share of a sum, in place: all of it, unless sharded. */
  share(parameter: number): Floats {
    const { bucket, slot } = this.#places[parameter]!;
    return bucket.share(slot);
  }

  /** Exchanges whatever the ranks have left in their shares, for `copyOut`. */
  gatherShares(): void {
    for (const bucket of this.#buckets) bucket.gatherShares();
  }

  copyOut(parameter: number, values: Floats): void {
    const { bucket, slot } = this.#places[parameter]!;
    bucket.copyOut(slot, values);
  }

  clear(): void {
    for (const bucket of this.#buckets) bucket.clear();
    this.#released.clear();
    this.#started = 0;
  }
}

export function scale(values: Floats, factor: number): void {
  for (let i = 0; i < values.length; i++) values[i]! *= factor;
}
