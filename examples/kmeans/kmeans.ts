// Lloyd's k-means over digits that are spread across a group.
//
// Everything that the ranks add up is an integer. Integer sums do not depend on their order, so the
// result is exactly the same however many ranks share the work.
import { PIXELS } from "./digits.ts";

const rowsOf = (matrix, width) =>
  Array.from({ length: matrix.length / width }, (_, row) =>
    matrix.subarray(row * width, (row + 1) * width),
  );

function squaredDistance(a, b) {
  let sum = 0;
  for (let p = 0; p < PIXELS; p++) sum += (a[p] - b[p]) * (a[p] - b[p]);
  return sum;
}

/** Evenly spaced digits. Each is filled in by the one rank that holds it, and is zero on the rest. */
async function firstCentroids(group, { digits, total }, k) {
  const matrix = new Uint8Array(k * PIXELS);
  const spacing = Math.floor(total / k);
  for (const { index, pixels } of digits) {
    const cluster = index / spacing;
    if (Number.isInteger(cluster) && cluster < k) matrix.set(pixels, cluster * PIXELS);
  }
  await group.allReduce(matrix);
  return rowsOf(matrix, PIXELS);
}

/** Moves each of this rank's digits to its nearest centroid, and adds up what each cluster then holds. */
function assign(digits, centroids, clusterOf) {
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
export async function* kMeans(group, shard, k) {
  const centroids = await firstCentroids(group, shard, k);
  const clusterOf = new Int32Array(shard.digits.length).fill(-1);
  for (let round = 1; ; round++) {
    const { pixelSums, labelCounts, totals } = assign(shard.digits, centroids, clusterOf);
    await Promise.all([
      group.allReduceCoalesced([pixelSums, labelCounts]),
      group.allReduce(totals),
    ]);

    const clusters = rowsOf(labelCounts, 10).map((counts, cluster) => {
      const size = counts.reduce((sum, count) => sum + count);
      const sums = pixelSums.subarray(cluster * PIXELS, (cluster + 1) * PIXELS);
      if (size > 0) centroids[cluster] = Uint8Array.from(sums, (sum) => Math.round(sum / size));
      const majority = Math.max(...counts);
      return { centroid: centroids[cluster], size, majority, label: counts.indexOf(majority) };
    });
    const [moved, error] = Array.from(totals, Number);
    yield { round, moved, error, clusters };
    if (moved === 0) return;
  }
}
