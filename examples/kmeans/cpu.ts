// k-means in JavaScript, on TypedArrays.
import type { ProcessGroup } from "@rankwise/core";
import { LABELS, PIXELS } from "./digits.ts";
import type { Digit } from "./digits.ts";
import { clustersOf, rowOf } from "./kmeans.ts";
import type { Cluster, KMeans } from "./kmeans.ts";

/** Sums over one rank's digits, until an allReduce makes them sums over all digits. */
interface Sums {
  /** A row of `PIXELS` per cluster. */
  pixelSums: Int32Array;
  /** A row of `LABELS` per cluster. */
  labelCounts: Int32Array;
  /** `moved` and `error`. */
  totals: BigInt64Array;
}

function squaredDistance(a: Uint8Array, b: Uint8Array): number {
  let sum = 0;
  for (let p = 0; p < PIXELS; p++) sum += (a[p] - b[p]) * (a[p] - b[p]);
  return sum;
}

/** Assigns each of this rank's digits to its nearest centroid, and sums them by cluster. */
function assign(digits: Digit[], centroids: Uint8Array[], clusterOf: Int32Array): Sums {
  const pixelSums = new Int32Array(centroids.length * PIXELS);
  const labelCounts = new Int32Array(centroids.length * LABELS);
  let [moved, error] = [0, 0];
  digits.forEach(({ pixels, label }, i) => {
    const distances = centroids.map((centroid) => squaredDistance(pixels, centroid));
    const nearest = distances.indexOf(Math.min(...distances));
    if (nearest !== clusterOf[i]) moved++;
    clusterOf[i] = nearest;
    error += distances[nearest];
    labelCounts[nearest * LABELS + label]++;
    for (let p = 0; p < PIXELS; p++) pixelSums[nearest * PIXELS + p] += pixels[p];
  });
  return { pixelSums, labelCounts, totals: BigInt64Array.from([moved, error], BigInt) };
}

/** Moves each centroid to the mean of its digits. */
function average(clusters: Cluster[], pixelSums: Int32Array): void {
  clusters.forEach(({ centroid, size }, cluster) => {
    const sums = rowOf(pixelSums, cluster, PIXELS);
    if (size > 0) centroid.set(sums.map((sum) => Math.round(sum / size)));
  });
}

export function kMeansOnCpu(group: ProcessGroup, digits: Digit[], centroids: Uint8Array): KMeans {
  const k = centroids.length / PIXELS;
  const rows = Array.from({ length: k }, (_, cluster) => rowOf(centroids, cluster, PIXELS));
  const clusterOf = new Int32Array(digits.length).fill(-1);
  let clusters: Cluster[] = [];
  return {
    async step() {
      const { pixelSums, labelCounts, totals } = assign(digits, rows, clusterOf);
      await Promise.all([
        group.allReduceCoalesced([pixelSums, labelCounts]),
        group.allReduce(totals),
      ]);
      clusters = clustersOf(centroids, labelCounts);
      average(clusters, pixelSums);
      const [moved, error] = Array.from(totals, Number);
      return { moved, error };
    },
    clusters: () => clusters,
  };
}
