// A rank function for what scan promises beyond the conformance suite: its bits, and its messages.
import { createHash } from "node:crypto";
import { fromFloat16, tensor, toFloat16 } from "@rankwise/core";
import { runExchange } from "@rankwise/core/testing";
import { countFromNow, on, range } from "./ranks.js";
import { OWN_SIZES } from "./sizes.js";

const PERIOD = 131;
const same = (array) => array;

/** How each dtype is stored, and what its partial sums are kept in. */
const FLOATS = {
  float32: { store: (values) => new Float32Array(values), load: same, Sums: Float32Array },
  float64: { store: (values) => new Float64Array(values), load: same, Sums: Float64Array },
  float16: { store: toFloat16, load: fromFloat16, Sums: Float32Array },
};

/** Of such different magnitudes that every order of summing them rounds differently. */
const valueAt = (i) => Math.sin(i) * 6 ** ((i % 9) - 5);

/** It repeats, which makes a long one cheap. */
function inputOf(dtype, rank, count) {
  const values = new Float64Array(count);
  values.set(range(Math.min(count, PERIOD)).map((i) => valueAt(5 * rank + i)));
  for (let done = PERIOD; done < count; done *= 2) values.copyWithin(done, 0, done);
  return FLOATS[dtype].store(values);
}

function foldOf(dtype, lastRank, count) {
  const { store, load, Sums } = FLOATS[dtype];
  const [first, ...others] = range(lastRank + 1).map((rank) => load(inputOf(dtype, rank, count)));
  return store(others.reduce((sums, x) => sums.map((sum, i) => sum + x[i]), new Sums(first)));
}

/** Gives digests of this rank's results, and of a left-to-right sum in a group of one team. */
async function bitsOf(group, counts) {
  const hashes = {};
  const add = (name, bits) => (hashes[name] ??= createHash("sha256")).update(bits);
  for (const dtype of Object.keys(FLOATS)) {
    for (const count of counts) {
      const input = inputOf(dtype, group.rank, count);
      for (const [name, method, options] of [
        ["inclusive", "scan"],
        ["exclusive", "scan", { exclusive: true }],
        ["allReduce", "allReduce"],
      ]) {
        const x = input.slice();
        await group[method](tensor(x, { dtype }), options);
        add(name, x);
      }
      if (group.size <= 8) add("fold", foldOf(dtype, group.rank, count));
    }
  }
  return Object.fromEntries(
    Object.entries(hashes).map(([name, hash]) => [name, hash.digest("hex")]),
  );
}

/** Checks exact values, with the ops whose partial results are not of the tensor's own dtype too. */
async function faultsOf(group, counts) {
  const calls = [
    ...counts.flatMap((count) => [{ count }, { count, exclusive: true }]),
    { count: 19, dtype: "int8", op: "avg" },
    { count: 19, dtype: "bfloat16", op: "avg" },
    { count: 19, dtype: "float16", op: "premulSum" },
    { count: 19, dtype: "float64", op: "premulSum", exclusive: true },
    { count: 19, dtype: "uint64", op: "min", exclusive: true, outputLayout: "reversed" },
  ];
  const faults = [];
  for (const [seed, call] of calls.entries())
    faults.push(...(await runExchange(group, { method: "scan", seed, ...call })));
  return faults;
}

async function messagesOf(group) {
  const counts = countFromNow(group);
  await group.scan(new Float32Array(1));
  return counts().messagesSent;
}

/** The longest tensor spans `pieces` pieces. Gives, by setting and by size, this rank's findings. */
export async function scans({ rank, args: { settings, sizes, pieces } }) {
  const piece = OWN_SIZES.bytes.kPieceBytes / 4;
  const counts = pieces ? [67, piece - 1, piece, piece + 1, pieces * piece + 1] : [67];
  const results = [];
  for (const { transport, hosts } of settings) {
    if (hosts) process.env.RANKWISE_HOST_ID = hosts[rank % hosts.length];
    const bySize = await on(transport, async (world) => {
      const findings = {};
      for (const size of sizes) {
        const group = await world.newGroup(range(size));
        if (!group) continue;
        findings[size] = {
          messages: await messagesOf(group),
          faults: await faultsOf(group, counts),
          bits: await bitsOf(group, counts),
        };
      }
      return findings;
    });
    results.push(bySize);
  }
  return results;
}
