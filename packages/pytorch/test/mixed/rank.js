// A Node rank of a mixed job. rank.py makes the same calls, and prints the same report.
import { setTimeout as sleep } from "node:timers/promises";
import { initProcessGroup, tensor } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";

const world = await initProcessGroup({ backend: glooTcp(), initMethod: process.env.INIT_METHOD });
const { rank, size } = world;
const values = (count, from = rank) =>
  Float32Array.from({ length: count }, (_, i) => 10 * from + i);
const blocks = (count) => Array.from({ length: size }, () => new Float32Array(count));
const listed = (x) => (Array.isArray(x) ? x.flatMap(listed) : Array.from(x, Number));
const verdictOf = (call) =>
  call.then(
    () => null,
    ({ code, worldRanks, message }) => ({ code, ranks: worldRanks, message }),
  );

const SCENARIOS = {
  async calls() {
    const results = {};
    // Python has no labels, and each of these calls has one.
    const check = async (method, result, ...args) => {
      const options = args.at(-1)?.constructor === Object ? args.pop() : {};
      await world[method](...args, { label: method, ...options });
      results[method] = listed(result);
    };
    let x;
    await check("allReduce", (x = values(2)), x, { op: "avg" });
    await check("reduce", (x = values(2)), x, 1, { op: "max" });
    await check("broadcast", (x = BigInt64Array.of(BigInt(rank))), x, 2);
    await check("allGather", (x = blocks(1)), x, values(1));
    await check("allGatherSingle", (x = values(size)), x, values(1));
    await check("gather", (x = rank === 1 ? blocks(1) : []), x, values(1), 1);
    await check(
      "scatter",
      (x = values(1)),
      x,
      blocks(1).map((_, to) => values(1, to + 5)),
      0,
    );
    await check(
      "reduceScatter",
      (x = values(1)),
      x,
      blocks(1).map((_, to) => values(1, to)),
    );
    await check("reduceScatterSingle", (x = values(1)), x, values(size));
    await check(
      "allToAll",
      (x = blocks(1)),
      x,
      blocks(1).map((_, to) => values(1, rank + to)),
    );
    const inputSplits = blocks(0).map((_, to) => to);
    const outputSplits = blocks(0).map(() => rank);
    await check("allToAllSingle", (x = values(size * rank)), x, values(3), {
      inputSplits,
      outputSplits,
    });
    await check("batchSendRecv", (x = values(2)), [
      { send: values(2), to: (rank + 1) % size, tag: 4 },
      { recv: x, from: "any", tag: 4 },
    ]);
    await check("barrier", []);

    const halves = tensor(Uint16Array.of(0x3f80), { dtype: "bfloat16" });
    await world.allReduce(halves);
    results.bfloat16 = listed(halves.data);
    await world.allReduce((x = values(2 ** 20)));
    results.large = [x[0], x.at(-1)];
    results.groups = [];
    for (const ranks of [
      [0, 1],
      [0, 1],
      [2, 0],
    ]) {
      const group = await world.newGroup(ranks);
      if (!group) continue;
      await group.allGatherSingle((x = values(2)), values(1));
      results.groups.push(listed(x));
    }
    return results;
  },

  mismatch: () => verdictOf(world.allReduce(values(rank === size - 1 ? 7 : 8), { label: "loss" })),

  timeout: () =>
    verdictOf(
      rank === size - 1
        ? world.recv(values(1), 0)
        : world.barrier({ label: "epoch", timeoutMs: rank === 0 ? 2000 : 60_000 }),
    ),

  async kill() {
    await world.barrier();
    if (rank === size - 1) await sleep(300).then(() => process.kill(process.pid, "SIGKILL"));
    return verdictOf(world.barrier());
  },

  async objects() {
    const peer = 1 - rank;
    const direct = [
      await verdictOf(world.sendObject(1, peer)),
      await verdictOf(world.recvObject(peer)),
    ];
    await world.barrier();
    const collective = await verdictOf(world.allGatherObject(1));
    await verdictOf(world.barrier());
    return { direct, ...collective };
  },
};

console.log(JSON.stringify({ rank, ...(await SCENARIOS[process.argv[2]]()) }));
await world.close();
