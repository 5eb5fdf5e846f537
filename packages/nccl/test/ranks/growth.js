// A group of two on the doubles. Rank 2 stalls while it joins, and rank 3 joins and outlives rank 0.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { nccl } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, outcome, until, valuesOf } from "./helpers.js";

/** Stops this process once the ranks have compared their settings, before it has a communicator. */
const stalling = (backend, tell) => ({
  ...backend,
  connect(context) {
    const exchange = async (key, value) => {
      const values = await context.exchange(key, value);
      if (key === (context.controlPlane ? "control" : "connected")) {
        await tell("stalled");
        process.kill(process.pid, "SIGSTOP");
      }
      return values;
    };
    return backend.connect({ ...context, exchange });
  },
});

async function sumOver(group, value) {
  const x = filled(4, value);
  await group.allReduce(x);
  return valuesOf(x);
}

export default async function ({ rank, args, tell, heard }) {
  const gpu = nccl();
  const backend = [rank === 2 ? stalling(gpu, tell) : gpu, ...(args.withGloo ? [glooTcp()] : [])];
  if (rank === 3) await heard("join");
  let group = await initProcessGroup({ backend, elastic: true, join: rank > 1, worldSize: 2 });
  const sums = [];
  if (rank < 2) {
    let hasStalled = false;
    void heard("stalled").then(() => (hasStalled = true));
    while ((await group.allGatherObject(hasStalled)).includes(false)) await group.grow();
    sums.push(await sumOver(group, rank + 1));
    await tell("passed over");
    const grown = await group.grow({ timeoutMs: 60_000 });
    await group.close();
    group = grown;
  }
  sums.push(await sumOver(group, rank + 1));
  await tell("grown");
  await outcome(() => group.recvObject(group.rank === 0 ? 1 : 0));
  const survivors = await group.shrink();
  await group.close();
  sums.push(await sumOver(survivors, rank + 1));
  await survivors.close();
  await until(() => controls().counter("communicators") === 0);
  return sums;
}
