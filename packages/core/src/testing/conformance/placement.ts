// Puts an exchange's blocks into tensors, in the layouts that it asks for.
import type { TensorLike } from "../../tensor/tensor.js";
import type { Content } from "./arena.js";
import type { Exchange, Model } from "./description.js";
import type { Trial } from "./trial.js";
import { concat } from "./values.js";
import type { Elements } from "./values.js";

export function placementOf(trial: Trial, exchange: Exchange, { tolerance }: Model) {
  const { dtype = "float32", inputLayout, outputLayout, inPlace } = exchange;
  const { rank } = trial;
  const writable = (contents: Content[], packed = false) =>
    trial.arena(contents, { dtype, layout: outputLayout, packed, tolerance });
  const written = async (...contents: Content[]) => (await writable(contents)).tensors;
  const outputs = (blocks: Elements[]) => written(...blocks.map((after) => ({ after })));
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
    single = false,
  ): Promise<[TensorLike | TensorLike[], TensorLike]> {
    if (inPlace) {
      const contents: Content[] = blocks.map((block) => ({ [side]: block }));
      contents[rank] = { before: own, after: own, [side]: blocks[rank] };
      const arena = await writable(contents, single);
      return [single ? arena.stacked : arena.tensors, arena.tensors[rank]!];
    }
    const [many, other] = side === "after" ? [outputs, inputs] : [inputs, outputs];
    return [await (single ? one(many, blocks) : many(blocks)), await one(other, [own])];
  }

  return { written, outputs, inputs, one, blocksAndOwn };
}

export type Placement = ReturnType<typeof placementOf>;
