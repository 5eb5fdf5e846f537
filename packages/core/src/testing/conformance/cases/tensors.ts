// Cases for every method that moves tensors: lengths, roots, dtypes, ops, views and in-place slots.
import type { Exchange, ExchangeMethod } from "../description.js";
import { checkExchange } from "../exchange.js";
import { LAYOUT_NAMES } from "../layouts.js";
import { EXCHANGE_METHODS, has } from "../methods.js";
import type { Trait } from "../methods.js";
import { LARGE, range } from "../trial.js";
import type { Case } from "../trial.js";
import { DTYPES, opsFor } from "../values.js";

type Variant = Omit<Exchange, "method">;

/** The roots take turns, and every call has values of its own. */
function each(method: ExchangeMethod, variants: (size: number) => Variant[]): Case {
  return async (trial) => {
    for (const [seed, variant] of variants(trial.size).entries()) {
      const exchange = { method, seed, root: seed % trial.size, ...variant };
      // Large blocks shrink as the group grows, or the suite's time would go by its size squared.
      if (exchange.count === LARGE && has(method, "blocks")) {
        exchange.count = Math.floor((2 * LARGE) / Math.max(trial.size, 2));
      }
      await checkExchange(trial, exchange);
    }
  };
}

const lengths = (size: number): Variant[] =>
  [0, 1, size - 1, 0, size + 1, 1000, LARGE].map((count) => ({ count }));

const unevenLengths = (): Variant[] =>
  [1, 3, 3, 100, 100, LARGE].map((count) => ({ count, uneven: true }));

const roots = (size: number): Variant[] => range(size).map((root) => ({ count: 5, root }));

const dtypes = (): Variant[] => DTYPES.map((dtype) => ({ count: 19, dtype }));

// Long enough for a whole vector of the narrowest type, and a tail.
const dtypesAndOps = (): Variant[] =>
  DTYPES.flatMap((dtype) => opsFor(dtype).map((op) => ({ count: 67, dtype, op })));

const WIDTHS = ["float32", "uint8", "int64", "bfloat16"] as const;

const views = (): Variant[] => [
  ...LAYOUT_NAMES.slice(1).flatMap((layout, i): Variant[] => [
    { count: 12, dtype: WIDTHS[i % 4], inputLayout: layout },
    { count: 12, dtype: WIDTHS[(i + 1) % 4], outputLayout: layout, uneven: true },
    { count: 30, inputLayout: layout, outputLayout: LAYOUT_NAMES.at(-i) },
  ]),
  { count: LARGE, inputLayout: "transposed", outputLayout: "flippedRows" },
];

const inPlace = (): Variant[] => [
  ...LAYOUT_NAMES.map((outputLayout) => ({ count: 12, outputLayout, inPlace: true })),
  { count: 12, inPlace: true, uneven: true },
  { count: LARGE, inPlace: true },
];

const asExclusive = (variants: Variant[]): Variant[] =>
  variants.filter(({ op }) => op !== "avg").map((variant) => ({ ...variant, exclusive: true }));

const methodsWith = (trait: Trait) => EXCHANGE_METHODS.filter((method) => has(method, trait));
const MOVING = EXCHANGE_METHODS.filter((method) => !has(method, "reduces"));

const TOPICS: [string, readonly ExchangeMethod[], (size: number) => Variant[]][] = [
  ["empty, short and long tensors", EXCHANGE_METHODS, lengths],
  ["lengths that differ", methodsWith("uneven"), unevenLengths],
  ["every root", methodsWith("rooted"), roots],
  ["every dtype", MOVING, dtypes],
  ["every dtype and op", methodsWith("reduces"), dtypesAndOps],
  ["strided views", EXCHANGE_METHODS, views],
  ["in place", methodsWith("inPlace"), inPlace],
];

export const tensorCases: Record<string, Case> = {};
for (const [topic, methods, variants] of TOPICS) {
  for (const method of methods) {
    tensorCases[`${method}: ${topic}`] = each(method, variants);
    if (!has(method, "exclusive")) continue;
    const exclusive = each(method, (size) => asExclusive(variants(size)));
    tensorCases[`exclusive ${method}: ${topic}`] = exclusive;
  }
}
