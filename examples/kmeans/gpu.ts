// k-means on each rank's GPU. The digits are uploaded once, and a round downloads only its totals.
import { readFileSync } from "node:fs";
import type { ProcessGroup } from "@rankwise/core";
import { CudaKernel, CudaStream, CudaTensor } from "@rankwise/nccl";
import type { LaunchOptions } from "@rankwise/nccl";
import { LABELS, PIXELS } from "./digits.ts";
import type { Digit } from "./digits.ts";
import { clustersOf } from "./kmeans.ts";
import type { KMeans } from "./kmeans.ts";

const THREADS = 128;

function compile(name: string): CudaKernel {
  const source = readFileSync(new URL("kernels.cu", import.meta.url), "utf8");
  return CudaKernel.compile(`enum { PIXELS = ${PIXELS}, LABELS = ${LABELS} }; ${source}`, name);
}

export function kMeansOnGpu(group: ProcessGroup, digits: Digit[], initial: Uint8Array): KMeans {
  const [count, k] = [digits.length, initial.length / PIXELS];
  const [clear, assign, accumulate, average] = ["clear", "assign", "accumulate", "average"].map(
    compile,
  );

  const pixels = CudaTensor.from(Buffer.concat(digits.map((digit) => digit.pixels)));
  const labels = CudaTensor.from(Uint8Array.from(digits, (digit) => digit.label));
  const clusterOf = CudaTensor.from(new Int32Array(count).fill(-1));
  const centroids = CudaTensor.from(initial);
  // One tensor holds both kinds of sum, so that one allReduce adds them up.
  const sums = CudaTensor.zeros("int32", k * (PIXELS + LABELS));
  const [pixelSums, labelCounts] = [sums.slice(0, k * PIXELS), sums.slice(k * PIXELS)];
  const totals = CudaTensor.zeros("int64", 2);

  const stream = new CudaStream();
  const threads = (n: number): LaunchOptions => ({
    grid: Math.ceil(n / THREADS),
    block: THREADS,
    stream,
  });
  const images = (n: number): LaunchOptions => ({ grid: n, block: PIXELS, stream });

  return {
    async step() {
      // The stream runs these in order, so the host queues the whole round before it waits.
      clear.launch(threads(sums.length), sums, sums.length, totals);
      assign.launch(threads(count), pixels, count, centroids, k, clusterOf, totals);
      accumulate.launch(images(count), pixels, labels, clusterOf, pixelSums, labelCounts);
      const calls = [group.allReduce(sums, { stream }), group.allReduce(totals, { stream })];
      average.launch(images(k), pixelSums, labelCounts, centroids);
      await Promise.all(calls);

      const [moved, error] = Array.from(totals.download(), Number);
      return { moved, error };
    },
    clusters: () => clustersOf(centroids.download(), labelCounts.download()),
  };
}
