// Lloyd's k-means over digits that are spread across a group.
//
// Everything that the ranks add up is an integer. Integer sums do not depend on their order, so the
// result is exactly the same however many ranks share the work.
import type { ProcessGroup } from "@rankwise/core";
import { PIXELS } from "./digits.ts";
import type { Digit, Shard } from "./digits.ts";

export interface Cluster {
  centroid: Uint8Array;
  size: number;
  /** The cluster's most common label. */
  label: number;
  /** How many of the cluster's digits have that label. */
  majority: number;
}

export interface RoundResult {
  round: number;
  /** How many digits changed their cluster. */
  moved: number;
  /** The sum of the digits' squared distances to their centroids. */
  error: number;
  clusters: Cluster[];
}

/** Sums over one rank's digits, until an allReduce makes them sums over all digits. */
interface Sums {
  /** A row of `PIXELS` per cluster. */
  pixelSums: Int32Array;
  /** A row of 10 per cluster. */
  labelCounts: Int32Array;
  /** `moved` and `error`. */
  totals: BigInt64Array;
}

const rowOf = <Row>(
  matrix: { subarray(start: number, end: number): Row },
  row: number,
  width: number,
): Row => matrix.subarray(row * width, (row + 1) * width);

function squaredDistance(a: Uint8Array, b: Uint8Array): number {
  let sum = 0;
  for (let p = 0; p < PIXELS; p++) sum += (a[p] - b[p]) * (a[p] - b[p]);
  return sum;
}

/** Evenly spaced digits. Each is filled in by the one rank that holds it, and is zero on the rest. */
async function initialCentroids(
  group: ProcessGroup,
  { digits, total }: Shard,
  k: number,
): Promise<Uint8Array[]> {
  const matrix = new Uint8Array(k * PIXELS);
  const spacing = Math.floor(total / k);
  for (const { index, pixels } of digits) {
    const cluster = index / spacing;
    if (Number.isInteger(cluster) && cluster < k) matrix.set(pixels, cluster * PIXELS);
  }
  await group.allReduce(matrix);
  return Array.from({ length: k }, (_, cluster) => rowOf(matrix, cluster, PIXELS));
}

/** Assigns each of this rank's digits to its nearest centroid, and sums them by cluster. */
function assign(digits: Digit[], centroids: Uint8Array[], clusterOf: Int32Array): Sums {
  const pixelSums = new Int32Array(centroids.length * PIXELS);
  const labelCounts = new Int32Array(centroids.length * 10);
  let [moved, error] = [0, 0];
  digits.forEach(({ pixels, label }, i) => {
    const distances = centroids.map((centroid) => squaredDistance(pixels, centroid));
    const nearest = distances.indexOf(Math.min(...distances));
    if (nearest !== clusterOf[i]) moved++;
    clusterOf[i] = nearest;
    error += distances[nearest];
    labelCounts[nearest * 10 + label]++;
    for (let p = 0; p < PIXELS; p++) pixelSums[nearest * PIXELS + p] += pixels[p];
  });
  return { pixelSums, labelCounts, totals: BigInt64Array.from([moved, error], BigInt) };
}

/** Yields the state after each round, the same on every rank, until no digit changes its cluster. */
export async function* kMeans(
  group: ProcessGroup,
  shard: Shard,
  k: number,
): AsyncGenerator<RoundResult> {
  const centroids = await initialCentroids(group, shard, k);
  const clusterOf = new Int32Array(shard.digits.length).fill(-1);
  for (let round = 1; ; round++) {
    const { pixelSums, labelCounts, totals } = assign(shard.digits, centroids, clusterOf);
    await Promise.all([
      group.allReduceCoalesced([pixelSums, labelCounts]),
      group.allReduce(totals),
    ]);

    const clusters = Array.from({ length: k }, (_, cluster): Cluster => {
      const counts = rowOf(labelCounts, cluster, 10);
      const size = counts.reduce((sum, count) => sum + count);
      const sums = rowOf(pixelSums, cluster, PIXELS);
      if (size > 0) centroids[cluster] = Uint8Array.from(sums, (sum) => Math.round(sum / size));
      const majority = Math.max(...counts);
      return { centroid: centroids[cluster], size, majority, label: counts.indexOf(majority) };
    });
    const [moved, error] = Array.from(totals, Number);
    yield { round, moved, error, clusters };
    if (moved === 0) return;
  }
}
