// Seeded calls whose lengths lie around the sizes at which the engine changes what it does.
import { readFileSync } from "node:fs";
import { DTYPE_BYTES } from "@rankwise/core/backend";
import { EXCHANGE_METHODS, LAYOUT_NAMES } from "@rankwise/core/testing";
import fc from "fast-check";

const SEED = Number(process.env.RANKWISE_TEST_SEED ?? 1);
const KiB = 1024;
const LARGEST_BLOCK = 1024 * KiB;

/** From the engine's own header, so that the tests follow its tuning. */
function readBoundaries() {
  const header = readFileSync(new URL("../../native/engine/tuning.h", import.meta.url), "utf8");
  const sizes = Array.from(
    header.matchAll(/size_t k\w+Bytes = (\d+)(?: \* ([KM])iB)?;/g),
    ([, digits, unit]) => digits * ({ K: KiB, M: KiB * KiB }[unit] ?? 1),
  );
  if (sizes.length < 5)
    throw new Error("tuning.h no longer states its sizes as this test reads them");
  const vectorBytes = 64;
  return [...new Set([vectorBytes, ...sizes])].filter((bytes) => bytes <= LARGEST_BLOCK);
}

const BOUNDARIES = readBoundaries();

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

function randomCall(size) {
  const layout = fc.oneof(fc.constant("contiguous"), fc.constantFrom(...LAYOUT_NAMES));
  return fc
    .constantFrom(...Object.keys(DTYPE_BYTES))
    .chain((dtype) =>
      fc.record({
        method: fc.constantFrom(...EXCHANGE_METHODS),
        dtype: fc.constant(dtype),
        op: fc.constantFrom(...opsFor(dtype)),
        boundary: fc.constantFrom(...BOUNDARIES),
        scale: fc.constantFrom(...scalesFor(size), 2, 3),
        beyond: fc.constantFrom(-1, 0, 1, size, size + 1),
        uneven: fc.boolean(),
        inPlace: fc.boolean(),
        inputLayout: layout,
        outputLayout: layout,
        root: fc.nat(size - 1),
        seed: fc.nat(),
        sync: fc.boolean(),
      }),
    )
    .filter(({ method, boundary, scale }) => {
      return boundary * scale <= LARGEST_BLOCK * (HAS_BLOCK_PER_RANK.test(method) ? 1 : size);
    })
    .map(({ boundary, scale, beyond, ...call }) => ({
      ...call,
      count: Math.max(Math.floor((boundary * scale) / DTYPE_BYTES[call.dtype]) + beyond, 0),
    }));
}

/** An allReduce on, before and after every boundary, then `samples` random calls of every kind. */
export function callsAroundBoundaries(size, samples) {
  const counts = BOUNDARIES.flatMap((bytes) =>
    scalesFor(size).flatMap((scale) =>
      [-1, 0, 1].map((by) => Math.floor((bytes * scale) / 4) + by),
    ),
  );
  const sweep = [...new Set(counts)]
    .filter((count) => count >= 0)
    .map((count, seed) => ({ method: "allReduce", count, seed, sync: seed % 2 === 0 }));
  const options = { seed: SEED + size, numRuns: samples, unbiased: true };
  return [...sweep, ...fc.sample(randomCall(size), options)];
}
