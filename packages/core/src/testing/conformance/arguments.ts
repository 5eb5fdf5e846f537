// Who holds what before and after each method: the suite's own statement of what the methods mean.
import type { SplitsOptions } from "../../calls/options.js";
import type { TensorLike } from "../../tensor/tensor.js";
import type { Content } from "./arena.js";
import type { Exchange, Model } from "./description.js";
import { range } from "./trial.js";
import type { Trial } from "./trial.js";
import { concat } from "./values.js";
import type { Elements } from "./values.js";

interface Arguments {
  args: unknown[];
  options?: SplitsOptions;
}

/** Puts an exchange's blocks into tensors, in the layouts that it asks for. */
function placer(trial: Trial, exchange: Exchange, { tolerance }: Model) {
  const { dtype = "float32", inputLayout, outputLayout, inPlace } = exchange;
  const { rank } = trial;
  const written = (contents: Content[], packed = false) =>
    trial.arena(contents, { dtype, layout: outputLayout, packed, tolerance });
  const outputs = async (blocks: Elements[]) =>
    (await written(blocks.map((after) => ({ after })))).tensors;
  const inputs = async (blocks: Elements[]) => {
    const contents = blocks.map((before) => ({ before }));
    return (await trial.arena(contents, { dtype, layout: inputLayout })).tensors;
  };
  const one = async (place: typeof inputs, blocks: Elements[]) =>
    (await place([concat(dtype, blocks)]))[0]!;

  /** A block per rank, as a list or as a single tensor, and this rank's block of the other side. */
  async function blocksAndOwn(
    side: "before" | "after",
    blocks: Elements[],
    own: Elements,
    single: boolean,
  ): Promise<[TensorLike | TensorLike[], TensorLike]> {
    if (inPlace) {
      const contents: Content[] = blocks.map((block) => ({ [side]: block }));
      contents[rank] = { before: own, after: own, [side]: blocks[rank] };
      const arena = await written(contents, single);
      return [single ? arena.stacked : arena.tensors, arena.tensors[rank]!];
    }
    const [many, other] = side === "after" ? [outputs, inputs] : [inputs, outputs];
    return [await (single ? one(many, blocks) : many(blocks)), await one(other, [own])];
  }

  return { written, outputs, inputs, one, blocksAndOwn };
}

export async function argumentsOf(
  trial: Trial,
  exchange: Exchange,
  model: Model,
): Promise<Arguments> {
  const { method, count, root = 0, inPlace, uneven } = exchange;
  const { rank, size } = trial;
  const { written, outputs, inputs, one, blocksAndOwn } = placer(trial, exchange, model);
  const ranks = range(size);
  const isRoot = rank === root;
  const single = method.endsWith("Single");
  const lengthOf = (owner: number): number => (single ? count : model.length(owner));
  const reducing = (block: number, length: number): Content => ({
    before: model.input(rank, block, length),
    after: model.reduced(block, length),
  });

  switch (method) {
    case "allReduce":
      return { args: (await written([reducing(0, count)])).tensors };
    case "allReduceCoalesced":
      return { args: [(await written(range(3).map((i) => reducing(i, model.length(i))))).tensors] };
    case "reduce": {
      const content = isRoot ? reducing(0, count) : { before: model.input(rank, 0, count) };
      return { args: [...(await written([content])).tensors, root] };
    }
    case "broadcast": {
      const content = { before: model.input(rank, 0, count), after: model.input(root, 0, count) };
      return { args: [...(await written([content])).tensors, root] };
    }
    case "allGather":
    case "allGatherSingle":
    case "gather": {
      const blockOf = (from: number) => model.input(from, 0, lengthOf(from));
      if (method === "gather" && !isRoot) {
        return { args: [null, await one(inputs, [blockOf(rank)]), root] };
      }
      const pair = await blocksAndOwn("after", ranks.map(blockOf), blockOf(rank), single);
      return { args: method === "gather" ? [...pair, root] : pair };
    }
    case "scatter": {
      const blockFor = (to: number) => model.input(root, to, lengthOf(to));
      if (!isRoot) return { args: [await one(outputs, [blockFor(rank)]), null, root] };
      const pair = await blocksAndOwn("before", ranks.map(blockFor), blockFor(rank), false);
      return { args: [...pair.toReversed(), root] };
    }
    case "reduceScatter":
    case "reduceScatterSingle": {
      const blocks = ranks.map((to) => model.input(rank, to, lengthOf(to)));
      const result = model.reduced(rank, lengthOf(rank));
      return { args: (await blocksAndOwn("before", blocks, result, single)).toReversed() };
    }
    case "allToAll":
    case "allToAllSingle":
    case "batchSendRecv": {
      const sent = ranks.map((to) => model.input(rank, to, model.length(rank, to)));
      const received = ranks.map((from) => model.input(from, rank, model.length(from, rank)));
      if (single) {
        const inputSplits = sent.map(({ length }) => length);
        const outputSplits = received.map(({ length }) => length);
        const args = [await one(outputs, received), await one(inputs, sent)];
        return uneven ? { args, options: { inputSplits, outputSplits } } : { args };
      }
      const sources = await inputs(sent);
      if (method === "allToAll" && inPlace) {
        const [targets, own] = await blocksAndOwn("after", received, sent[rank]!, false);
        return { args: [targets, sources.with(rank, own)] };
      }
      const targets = await outputs(received);
      if (method === "allToAll") return { args: [targets, sources] };
      const batch = ranks.flatMap((peer) => [
        { send: sources[peer], to: peer },
        { recv: targets[peer], from: peer },
      ]);
      return { args: [batch] };
    }
  }
}
