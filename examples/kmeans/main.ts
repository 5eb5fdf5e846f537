// Clusters handwritten digits with k-means, each rank holding a share of them.
//
//   rankwise run --nproc-per-node 2 examples/kmeans/main.ts [--clusters 20] [--rounds 20]
import { createHash } from "node:crypto";
import { parseArgs } from "node:util";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { loadShard } from "./digits.ts";
import { drawClusters } from "./draw.ts";
import { kMeans } from "./kmeans.ts";
import type { Cluster } from "./kmeans.ts";
import { describeSpeed } from "./speed.ts";

const { values } = parseArgs({
  options: {
    clusters: { type: "string", default: "20" },
    rounds: { type: "string", default: "20" },
  },
});
const [k, rounds] = [Number(values.clusters), Number(values.rounds)];
if (![k, rounds].every((count) => Number.isInteger(count) && count > 0 && count <= 1000)) {
  throw new RangeError("--clusters and --rounds take whole numbers from 1 to 1000");
}

const world = await initProcessGroup({ backend: glooTcp() });
const print = world.rank === 0 ? console.log : () => {};

const shard = loadShard(world);
const shares = await world.allGatherObject(shard.digits.length);
print(`k-means: ${k} clusters of ${shard.total} digits, by rank ${shares.join(" + ")}\n`);

let clusters: Cluster[] = [];
for await (const state of kMeans(world, shard, k)) {
  const distance = Math.sqrt(state.error / shard.total).toFixed(1);
  const [round, moved] = [`${state.round}`.padStart(2), `${state.moved}`.padStart(5)];
  print(`round ${round}: ${moved} digits moved, RMS distance ${distance}`);
  clusters = state.clusters;
  if (state.round === rounds) break;
}

const agreeing = clusters.reduce((sum, { majority }) => sum + majority, 0);
const digest = createHash("sha256").update(Buffer.concat(clusters.map(({ centroid }) => centroid)));
print(`\n${drawClusters(clusters)}\n`);
print(`purity     ${((100 * agreeing) / shard.total).toFixed(1)}% have their cluster's label`);
print(`centroids  ${digest.digest("hex").slice(0, 16)}, the same for any number of ranks`);

if (world.size > 1) {
  const { transport, kernel } = world.details["gloo-tcp"];
  print(`transport  ${transport}\nkernel     ${kernel}`);
  print(`allReduce  ${await describeSpeed(world)}`);
}
await world.close();
