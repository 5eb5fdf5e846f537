// Makes one call from a description of it, and checks every element that it could have touched.
import { premulSum } from "../../reduce-op.js";
import type { ReduceOpName } from "../../reduce-op.js";
import { isFloat } from "../../tensor/dtype.js";
import type { Exchange, Model } from "./description.js";
import { isStrided } from "./layouts.js";
import { METHODS, has } from "./methods.js";
import { placementOf } from "./placement.js";
import type { Demand } from "./profile.js";
import { range } from "./trial.js";
import type { Trial } from "./trial.js";
import { EPSILON, factorOf, generate, hash, reduceValues, sample } from "./values.js";

function modelOf(trial: Trial, exchange: Exchange, op: ReduceOpName | undefined): Model {
  const { count, uneven, seed = 0 } = exchange;
  const dtype = exchange.dtype ?? "float32";
  const { size } = trial;
  const small = op === "avg" && trial.departs("integerAvg");
  const recipe = { dtype, op, size, small, wide: !trial.departs("halfAccumulation") };
  const seeds = range(size + 2).map((block) => hash(seed, block));
  const at = (from: number, block: number, index: number) =>
    sample(recipe, seeds[block]!, from, index);
  const column = (block: number, index: number, ranks: number) =>
    range(ranks).map((from) => at(from, block, index));
  const isLoose = op === "avg" && isFloat(dtype) && trial.departs("floatAvg");
  const largest = () => Math.max(...range(64).map((i) => Math.abs(Number(at(0, 0, i)))));
  return {
    length(...key) {
      if (!uneven) return count;
      const bits = hash(seed, count, ...key);
      return [0, count][bits % 5] ?? (bits >>> 4) % (count + 1);
    },
    input: (from, block, length) => generate(dtype, length, (i) => at(from, block, i)),
    reduced: (block, length, ranks = size) =>
      generate(dtype, length, (i) => reduceValues(dtype, op!, column(block, i, ranks))),
    tolerance: isLoose ? largest() * (size + 1) * EPSILON[dtype] : 0,
  };
}

export async function checkExchange(trial: Trial, exchange: Exchange): Promise<void> {
  const { method, dtype = "float32", inputLayout, outputLayout } = exchange;
  const what = JSON.stringify(exchange);
  const op = has(method, "reduces") ? (exchange.op ?? "sum") : undefined;
  const strided = [inputLayout, outputLayout].some((layout) => layout && isStrided(layout));
  const isExclusive = exchange.exclusive && has(method, "exclusive");
  const demand: Demand = { method: isExclusive ? "scanExclusive" : method, dtype, op, strided };
  if (strided && trial.refuses(demand)) {
    // Short or empty views are contiguous after all, and would be refused on some ranks only.
    const layouts = { inputLayout: "everyOther", outputLayout: "everyOther" } as const;
    exchange = { ...exchange, ...layouts, count: 4, uneven: false };
  }

  const { rank, size } = trial;
  const { root = 0, seed = 0 } = exchange;
  const model = modelOf(trial, exchange, op);
  const placement = placementOf(trial, exchange, model);
  const setting = { ...exchange, ...model, ...placement, rank, ranks: range(size), root, seed };
  const { args, options, result } = await METHODS[method].prepare(setting);
  const reduction = op === "premulSum" ? premulSum(factorOf(rank)) : op;
  const call = trial.call(method, ...args, op ? { ...options, op: reduction } : options);
  if (trial.refuses(demand)) return trial.checkRefusal(what, call);
  const returned = await call.catch((cause: unknown) => {
    throw new Error(`${what}: ${(cause as Error).message}`, { cause });
  });
  trial.equal(`the result of ${what}`, returned, result);
  await trial.verify(what);
}
