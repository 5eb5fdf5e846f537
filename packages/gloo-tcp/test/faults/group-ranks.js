// Ranks that meet one fault in a group. Rank 1 of the group is the one at fault.
import { tensor } from "@rankwise/core";
import { block, connectAll, failureOf } from "./common.js";

const floats = (count) => new Float32Array(count).fill(1);

/** Each gives a rank's call as `[method, ...arguments]`. */
const MISMATCHES = {
  "lengths 8 and 7": (odd) => ["allReduce", floats(odd ? 7 : 8)],
  "lengths 1024 and 2048": (odd) => ["allReduce", floats(odd ? 2048 : 1024)],
  "a small and a huge tensor": (odd) => ["allReduce", floats(odd ? 3_000_000 : 8)],
  "one rank empty": (odd) => ["allReduce", floats(odd ? 0 : 8)],
  "float32 and int32": (odd) => ["allReduce", odd ? new Int32Array(8) : floats(8)],
  "max and sum": (odd) => ["allReduce", floats(8), { op: odd ? "max" : "sum" }],
  "broadcast and allReduce": (odd) =>
    odd ? ["broadcast", floats(8), 0] : ["allReduce", floats(8)],
  labels: (odd) => ["barrier", { label: odd ? "left" : "right" }],
  "two roots": (odd) => ["broadcast", floats(8), odd ? 1 : 0],
  "no root": (odd) => ["broadcast", floats(8), odd ? 0 : 1],
  "roots of a reduce": (odd) => ["reduce", floats(8), odd ? 2 : 0],
  "roots of an object": (odd) => ["broadcastObject", "text", odd ? 0 : 1],
  "a gathered block": (odd, { rank, ranks }) => {
    const outputs = rank === 0 ? ranks.map(() => floats(12)) : null;
    return ["gather", outputs, floats(odd ? 13 : 12), 0];
  },
  "a split of nothing": (odd, { size, ranks }) => {
    const outputSplits = ranks.map((_, from) => (odd && from === 0 ? 0 : 12));
    const output = floats(12 * (odd ? size - 1 : size));
    return ["allToAllSingle", output, floats(12 * size), { outputSplits }];
  },
  "lists of one total": (odd) => ["allReduceCoalesced", (odd ? [3, 5] : [5, 3]).map(floats)],
  "an inclusive and an exclusive scan": (odd) => ["scan", floats(8), { exclusive: odd }],
  "dtypes of indices": (odd) => {
    const indices = odd ? new Uint32Array(8) : new Int32Array(8);
    return ["allReduceWithIndex", floats(8), indices, { op: "min" }];
  },
  "dtypes of a varying call": (odd) => ["allGatherVarying", odd ? new Int32Array(8) : floats(8)],
  "a varying call and an object's": (odd, { ranks }) => [
    odd ? "allToAllObject" : "allToAllVarying",
    ranks.map(() => new Uint8Array(8)),
  ],
  "one rank's dtype in a ring": (odd, { rank, size }) => {
    const Type = odd ? Int32Array : Float32Array;
    const [to, from] = [(rank + 1) % size, (rank + size - 1) % size];
    const [send, recv] = [new Type(8), new Type(8)];
    return [
      "batchSendRecv",
      [
        { send, to },
        { recv, from },
      ],
    ];
  },
};

const SCENARIOS = {
  async loop({ call, tell }) {
    for (let round = 0; ; round++) {
      if (round === 20) await tell("looping");
      await call("allReduce", floats(1000));
    }
  },
  exit: ({ odd }) => odd && process.exit(3),
  // Whether its own close() hears of the failure depends on how soon the others call.
  closeEarly: ({ odd, group }) => odd && failureOf(() => group.close()),
  abort: ({ odd, group }) => odd && group.abort(new Error("out of patience")),
  busy: ({ odd, args }) => odd && block(1.5 * args.heartbeatTimeoutMs),
  async absent({ odd, call, heard }) {
    await call("barrier", { label: "earlier" });
    await (odd ? heard("others failed") : call("allReduce", floats(8), { timeoutMs: 1500 }));
  },
  signal({ odd, group }) {
    if (!odd) return group.recv(floats(1), 1);
    const controller = new AbortController();
    const receiving = group.recv(floats(1), 0, { signal: controller.signal });
    controller.abort(new Error("out of patience"));
    return receiving;
  },
  outOfMemory({ odd, call }) {
    // One element many times over, whose copy would fit in no address space.
    const vast = tensor(floats(1), { shape: [2 ** 50], strides: [0] });
    return odd && call("send", vast, 0);
  },
  mismatch: ({ odd, group, call, args }) => call(...MISMATCHES[args.mismatch](odd, group)),
  async wrongBuffer({ odd, group, call, args }) {
    if (group.rank === 0) await call("send", floats(args.sent), 1);
    if (odd) await call("recv", floats(args.received), 0);
  },
  async refusal({ odd, call, args }) {
    const root = odd || args.everywhere ? 99 : 0;
    const refusal = await failureOf(() => call("broadcast", floats(8), root));
    if (root === 99 && refusal.code !== "ERR_DIST_INVALID_ARGUMENT") throw refusal;
    await call("broadcast", floats(8), 0);
  },
};

async function meetFault(context) {
  const { args, size, tell, heard } = context;
  const world = await connectAll(context);
  // Reversed and without rank 0, so that its numbering is not the world's.
  const members = Array.from({ length: size - 1 }, (_, rank) => size - 1 - rank);
  const group = args.subgroup ? await world.newGroup(members) : world;
  const call = (method, ...rest) => group[args.sync ? `${method}Sync` : method](...rest);
  const seen = {};
  if (group) {
    seen.first = await failureOf(async () => {
      await SCENARIOS[args.scenario]({ ...context, group, call, odd: group.rank === 1 });
      // A rank that only sent learns of the failure here.
      await call("barrier");
    });
    seen.later = await failureOf(() => call("allReduce", floats(1)));
    seen.recorded = group.recentCalls().map(({ state, code }) => code ?? state);
  }
  await tell("seen", seen);
  await heard("leave");
  const inWorld = await failureOf(() => world.barrier());
  return { inWorld, atClose: await failureOf(() => world.close()) };
}

/** Meets each fault that its `RankPool` begins. */
export async function meetFaults(context) {
  for (let turn = 0; ; turn++) {
    const tell = (topic, value) => context.tell(`${topic} ${turn}`, value);
    const heard = (topic) => context.heard(`${topic} ${turn}`);
    const args = await heard("begin");
    if (!args) return;
    await tell("left", await meetFault({ ...context, args, tell, heard }));
  }
}
