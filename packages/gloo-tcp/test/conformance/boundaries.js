// Seeded calls whose lengths lie around the sizes at which the engine changes what it does.
import { DTYPE_BYTES } from "@rankwise/core/backend";
import { EXCHANGE_METHODS, LAYOUT_NAMES } from "@rankwise/core/testing";
import fc from "fast-check";

const SEED = Number(process.env.RANKWISE_TEST_SEED ?? 1);
const VECTOR_BYTES = 64;

/** No block is longer than a chunk, and so no boundary is. The tests of routes go beyond. */
const boundariesOf = (bytes) =>
  [...new Set([VECTOR_BYTES, ...Object.values(bytes)])].filter((each) => each <= bytes.kChunkBytes);

const opsFor = (dtype) => [
  "sum",
  "product",
  "min",
  "max",
  ...(dtype.includes("float") ? ["premulSum"] : ["band", "bor", "bxor"]),
  ...(dtype === "bool" ? [] : ["avg"]),
];

/** A boundary may apply to a whole tensor, to each rank's share of it, or to all that a rank sends. */
const scalesFor = (size) => [...new Set([1, size, 1 / size, 1 / Math.max(size - 1, 1)])];

const HAS_BLOCK_PER_RANK = /gather|scatter|allToAll|batch/i;

function randomCall(size, bytes) {
  const layout = fc.oneof(fc.constant("contiguous"), fc.constantFrom(...LAYOUT_NAMES));
  return fc
    .constantFrom(...Object.keys(DTYPE_BYTES))
    .chain((dtype) =>
      fc.record({
        method: fc.constantFrom(...EXCHANGE_METHODS),
        dtype: fc.constant(dtype),
        op: fc.constantFrom(...opsFor(dtype)),
        boundary: fc.constantFrom(...boundariesOf(bytes)),
        scale: fc.constantFrom(...scalesFor(size), 2, 3),
        beyond: fc.constantFrom(-1, 0, 1, size, size + 1),
        uneven: fc.boolean(),
        inPlace: fc.boolean(),
        exclusive: fc.boolean(),
        inputLayout: layout,
        outputLayout: layout,
        root: fc.nat(size - 1),
        seed: fc.nat(),
        sync: fc.boolean(),
      }),
    )
    .filter(({ method, boundary, scale }) => {
      return boundary * scale <= bytes.kChunkBytes * (HAS_BLOCK_PER_RANK.test(method) ? 1 : size);
    })
    .map(({ boundary, scale, beyond, ...call }) => ({
      ...call,
      exclusive: call.exclusive && call.op !== "avg",
      count: Math.max(Math.floor((boundary * scale) / DTYPE_BYTES[call.dtype]) + beyond, 0),
    }));
}

/** An allReduce on, before and after every boundary, then `samples` random calls of every kind. */
export function callsAroundBoundaries(size, samples, { bytes }) {
  const counts = boundariesOf(bytes).flatMap((boundary) =>
    scalesFor(size).flatMap((scale) =>
      [-1, 0, 1].map((by) => Math.floor((boundary * scale) / 4) + by),
    ),
  );
  const sweep = [...new Set(counts)]
    .filter((count) => count >= 0)
    .map((count, seed) => ({ method: "allReduce", count, seed, sync: seed % 2 === 0 }));
  const options = { seed: SEED + size, numRuns: samples, unbiased: true };
  return [...sweep, ...fc.sample(randomCall(size, bytes), options)];
}
