// Clusters handwritten digits with k-means, each rank holding a share of them.
//
//   rankwise run --nproc-per-node 2 examples/kmeans/main.ts [--clusters 20] [--rounds 20] [--gpu]
import { createHash } from "node:crypto";
import { parseArgs } from "node:util";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { nccl } from "@rankwise/nccl";
import { kMeansOnCpu } from "./cpu.ts";
import { loadShard } from "./digits.ts";
import { drawClusters } from "./draw.ts";
import { kMeansOnGpu } from "./gpu.ts";
import { initialCentroids } from "./kmeans.ts";
import { describeSpeed } from "./speed.ts";

const { values } = parseArgs({
  options: {
    clusters: { type: "string", default: "20" },
    rounds: { type: "string", default: "20" },
    gpu: { type: "boolean", default: false },
  },
});
const [k, rounds] = [Number(values.clusters), Number(values.rounds)];
if (![k, rounds].every((count) => Number.isInteger(count) && count > 0 && count <= 1000)) {
  throw new RangeError("--clusters and --rounds take whole numbers from 1 to 1000");
}

const world = await initProcessGroup({ backend: values.gpu ? [glooTcp(), nccl()] : glooTcp() });
const print = world.rank === 0 ? console.log : () => {};

const shard = loadShard(world);
const shares = await world.allGatherObject(shard.digits.length);
print(`k-means: ${k} clusters of ${shard.total} digits, by rank ${shares.join(" + ")}\n`);

const centroids = await initialCentroids(world, shard, k);
const kMeans = (values.gpu ? kMeansOnGpu : kMeansOnCpu)(world, shard.digits, centroids);
for (let round = 1; round <= rounds; round++) {
  const { moved, error } = await kMeans.step();
  const distance = Math.sqrt(error / shard.total).toFixed(1);
  const [number, count] = [`${round}`.padStart(2), `${moved}`.padStart(5)];
  print(`round ${number}: ${count} digits moved, RMS distance ${distance}`);
  if (moved === 0) break;
}

const clusters = kMeans.clusters();
const agreeing = clusters.reduce((sum, { majority }) => sum + majority, 0);
const digest = createHash("sha256").update(Buffer.concat(clusters.map(({ centroid }) => centroid)));
print(`\n${drawClusters(clusters)}\n`);
print(`purity     ${((100 * agreeing) / shard.total).toFixed(1)}% have their cluster's label`);
print(`centroids  ${digest.digest("hex").slice(0, 16)}, the same for any number of ranks`);

if (world.size > 1 && !values.gpu) {
  const { transport, kernel } = world.details["gloo-tcp"];
  print(`transport  ${transport}\nkernel     ${kernel}`);
  print(`allReduce  ${await describeSpeed(world)}`);
}
await world.close();
