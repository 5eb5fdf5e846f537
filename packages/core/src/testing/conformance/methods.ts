// A row for each method, with who holds what before and after it: the suite's own statement of what
// the methods mean. A method's cases follow from its row.
import type { Content } from "./arena.js";
import type { Exchange, ExchangeMethod, Model } from "./description.js";
import type { Placement } from "./placement.js";
import { range } from "./trial.js";
import { encode } from "./values.js";
import type { Elements } from "./values.js";

/** `blocks` means a block per rank. `exclusive`, `inPlace` and `uneven` are those of `Exchange`. */
export type Trait = "reduces" | "rooted" | "blocks" | "exclusive" | "inPlace" | "uneven";

/** One rank's view of an exchange. */
interface Setting extends Exchange, Model, Placement {
  readonly rank: number;
  readonly ranks: readonly number[];
  readonly root: number;
  readonly seed: number;
}

interface Call {
  readonly args: unknown[];
  readonly options?: object;
  /** What it must return. */
  readonly result?: unknown;
}

interface Row {
  readonly traits: readonly Trait[];
  prepare(this: void, setting: Setting): Promise<Call>;
}

const row = (traits: Row["traits"], prepare: Row["prepare"]): Row => ({ traits, prepare });

const isSingle = ({ method }: Setting): boolean => method.endsWith("Single");

const lengthOf = (s: Setting, owner: number): number => (isSingle(s) ? s.count : s.length(owner));

/** A tensor that is replaced with the reduction over the first `ranks` ranks, or else all. */
const reducing = (s: Setting, block: number, length: number, ranks?: number): Content => ({
  before: s.input(s.rank, block, length),
  after: s.reduced(block, length, ranks),
});

const gathered = (s: Setting): Elements[] =>
  s.ranks.map((from) => s.input(from, 0, lengthOf(s, from)));

const sent = (s: Setting): Elements[] =>
  s.ranks.map((to) => s.input(s.rank, to, s.length(s.rank, to)));

const received = (s: Setting): Elements[] =>
  s.ranks.map((from) => s.input(from, s.rank, s.length(from, s.rank)));

async function allGather(s: Setting): Promise<Call> {
  const blocks = gathered(s);
  return { args: await s.blocksAndOwn("after", blocks, blocks[s.rank]!, isSingle(s)) };
}

async function reduceScatter(s: Setting): Promise<Call> {
  const blocks = s.ranks.map((to) => s.input(s.rank, to, lengthOf(s, to)));
  const own = s.reduced(s.rank, lengthOf(s, s.rank));
  return { args: (await s.blocksAndOwn("before", blocks, own, isSingle(s))).toReversed() };
}

/** Splits are a plain array or a TypedArray, by the seed. */
function splitsOf({ seed }: Setting, blocks: Elements[]): number[] | Elements {
  const lengths = blocks.map(({ length }) => length);
  const dtype = ([undefined, "int32", "int64", "uint32", "uint64"] as const)[seed % 5];
  return dtype ? encode(dtype, lengths) : lengths;
}

/** A method that has no row does not compile. */
export const METHODS: Record<ExchangeMethod, Row> = {
  allReduce: row(["reduces"], async (s) => ({ args: await s.written(reducing(s, 0, s.count)) })),

  allReduceCoalesced: row(["reduces", "uneven"], async (s) => ({
    args: [await s.written(...range(3).map((block) => reducing(s, block, s.length(block))))],
  })),

  reduce: row(["reduces", "rooted"], async (s) => {
    const { before, after } = reducing(s, 0, s.count);
    const tensors = await s.written(s.rank === s.root ? { before, after } : { before });
    return { args: [...tensors, s.root] };
  }),

  reduceScatter: row(["reduces", "blocks", "inPlace", "uneven"], reduceScatter),

  reduceScatterSingle: row(["reduces", "blocks", "inPlace"], reduceScatter),

  broadcast: row(["rooted"], async ({ rank, root, count, input, written }) => ({
    args: [
      ...(await written({ before: input(rank, 0, count), after: input(root, 0, count) })),
      root,
    ],
  })),

  allGather: row(["blocks", "inPlace", "uneven"], allGather),

  allGatherSingle: row(["blocks", "inPlace"], allGather),

  gather: row(["rooted", "blocks", "inPlace", "uneven"], async (s) => {
    if (s.rank === s.root) return { args: [...(await allGather(s)).args, s.root] };
    return { args: [null, await s.one(s.inputs, [gathered(s)[s.rank]!]), s.root] };
  }),

  scatter: row(["rooted", "blocks", "inPlace", "uneven"], async (s) => {
    const blocks = s.ranks.map((to) => s.input(s.root, to, s.length(to)));
    const own = blocks[s.rank]!;
    if (s.rank !== s.root) return { args: [await s.one(s.outputs, [own]), null, s.root] };
    return { args: [...(await s.blocksAndOwn("before", blocks, own)).toReversed(), s.root] };
  }),

  allToAll: row(["blocks", "inPlace", "uneven"], async (s) => {
    const blocks = sent(s);
    const sources = await s.inputs(blocks);
    if (!s.inPlace) return { args: [await s.outputs(received(s)), sources] };
    const [targets, own] = await s.blocksAndOwn("after", received(s), blocks[s.rank]!);
    return { args: [targets, sources.with(s.rank, own)] };
  }),

  allToAllSingle: row(["blocks", "uneven"], async (s) => {
    const [outputs, inputs] = [received(s), sent(s)];
    const args = [await s.one(s.outputs, outputs), await s.one(s.inputs, inputs)];
    const options = { outputSplits: splitsOf(s, outputs), inputSplits: splitsOf(s, inputs) };
    return s.uneven ? { args, options } : { args };
  }),

  batchSendRecv: row(["blocks", "uneven"], async (s) => {
    const [sources, targets] = [await s.inputs(sent(s)), await s.outputs(received(s))];
    const batch = s.ranks.flatMap((peer) => [
      { send: sources[peer], to: peer },
      { recv: targets[peer], from: peer },
    ]);
    return { args: [batch] };
  }),

  scan: row(["reduces", "exclusive"], async (s) => ({
    args: await s.written(reducing(s, 0, s.count, s.exclusive ? s.rank : s.rank + 1)),
    options: { exclusive: s.exclusive },
  })),

  allGatherVarying: row(["blocks", "uneven"], async (s) => {
    const result = gathered(s);
    return { args: await s.inputs([result[s.rank]!]), result };
  }),

  allToAllVarying: row(["blocks", "uneven"], async (s) => ({
    args: [await s.inputs(sent(s))],
    result: received(s),
  })),
};

/** Every `ExchangeMethod`. */
export const EXCHANGE_METHODS = Object.keys(METHODS) as readonly ExchangeMethod[];

export const has = (method: ExchangeMethod, trait: Trait): boolean =>
  METHODS[method].traits.includes(trait);
