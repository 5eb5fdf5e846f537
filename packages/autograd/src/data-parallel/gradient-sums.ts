// Sums weighted gradients over the ranks, sending each bucket as soon as it is full.
import type { ProcessGroup } from "@rankwise/core";
import { Bucket, type BucketFormat, type Floats } from "./bucket.js";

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

const NO_VALUES = new Float32Array(0);

/** A round is: `put` each parameter once in any order, `finish`, and use the shares. */
export class GradientSums {
  readonly #plan: number[][];
  readonly #buckets: Bucket[];
  readonly #places: { bucket: Bucket; index: number; slot: number }[] = [];
  /** By bucket, how many of its parameters have yet to be put. */
  #missing: number[];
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
      parameters.forEach((parameter, slot) => (this.#places[parameter] = { bucket, index, slot }));
      return bucket;
    });
    this.#missing = this.#plan.map(({ length }) => length);
  }

  /**
   * Without a gradient, this rank adds zeros. `weight` holds for all gradients of a round. Buckets leave in one
   * order, whatever the order of puts.
   */
  put(parameter: number, gradient: Floats | undefined, weight: number): void {
    const { bucket, index, slot } = this.#places[parameter]!;
    bucket.write(slot, gradient ?? NO_VALUES);
    this.#missing[index]!--;
    while (this.#missing[this.#started] === 0) this.#buckets[this.#started++]!.startSum(weight);
  }

  /** Waits for all sums. */
  finish(): void {
    for (const bucket of this.#buckets) bucket.finishSum();
    this.#missing = this.#plan.map(({ length }) => length);
    this.#started = 0;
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
}
