// Lloyd's k-means over digits that are spread across a group: what cpu.ts and gpu.ts share.
//
// Everything that the ranks add up is an integer. Integer sums do not depend on their order, so the
// result is exactly the same however many ranks share the work, on CPUs or on GPUs.
import type { ProcessGroup } from "@rankwise/core";
import { LABELS, PIXELS } from "./digits.ts";
import type { Shard } from "./digits.ts";

export interface Cluster {
  centroid: Uint8Array;
  size: number;
  /** The cluster's most common label. */
  label: number;
  /** How many of the cluster's digits have that label. */
  majority: number;
}

export interface Totals {
  /** How many digits changed their cluster. */
  moved: number;
  /** The sum of the digits' squared distances to their centroids. */
  error: number;
}

/** Both methods give the same on every rank. */
export interface KMeans {
  /** One round: assigns each digit to its nearest centroid, and moves each centroid to their mean. */
  step(): Promise<Totals>;
  clusters(): Cluster[];
}

export const rowOf = <Row>(
  matrix: { subarray(start: number, end: number): Row },
  row: number,
  width: number,
): Row => matrix.subarray(row * width, (row + 1) * width);

/**
 * Evenly spaced digits, as a row of `PIXELS` per cluster. Each is filled in by the one rank that
 * holds it, and is zero on the rest.
 */
export async function initialCentroids(
  group: ProcessGroup,
  { digits, total }: Shard,
  k: number,
): Promise<Uint8Array> {
  const centroids = new Uint8Array(k * PIXELS);
  const spacing = Math.floor(total / k);
  for (const { index, pixels } of digits) {
    const cluster = index / spacing;
    if (Number.isInteger(cluster) && cluster < k) centroids.set(pixels, cluster * PIXELS);
  }
  await group.allReduce(centroids);
  return centroids;
}

/** `labelCounts` has a row of `LABELS` per cluster. */
export function clustersOf(centroids: Uint8Array, labelCounts: Int32Array): Cluster[] {
  return Array.from({ length: centroids.length / PIXELS }, (_, cluster) => {
    const centroid = rowOf(centroids, cluster, PIXELS);
    const counts = rowOf(labelCounts, cluster, LABELS);
    const size = counts.reduce((sum, count) => sum + count);
    const majority = Math.max(...counts);
    return { centroid, size, majority, label: counts.indexOf(majority) };
  });
}
