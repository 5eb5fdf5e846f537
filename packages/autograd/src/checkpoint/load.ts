// Puts together the blocks that one rank wants from those that were saved, at whatever layout.
import { isDeepStrictEqual } from "node:util";
import type { ProcessGroup } from "@rankwise/core";
import { copyOverlap, overlapOf } from "../blocks.js";
import { sizeOf, total } from "../rules/shapes.js";
import { damaged, mismatch, onFirstRank } from "./error.js";
import { digestOf, FORMAT, readManifest, shardPath } from "./manifest.js";
import type { Manifest, StoredBlock } from "./manifest.js";
import { readSafetensors } from "./safetensors.js";
import type { Piece } from "./save.js";

/** Rank 0 reads it for all, so that they load one and the same save. */
export async function shareManifest(group: ProcessGroup, folder: string): Promise<Manifest> {
  const own = await onFirstRank(group, folder, () => readManifest(folder));
  return group.broadcastObject<Manifest>(own, 0, { label: "checkpoint" });
}

function sourcesOf(folder: string, { tensors }: Manifest, piece: Piece): StoredBlock[] {
  const { name, denseShape } = piece;
  if (!Object.hasOwn(tensors, name)) throw mismatch(folder, `has no "${name}"`);
  const { shape, blocks } = tensors[name]!;
  if (!isDeepStrictEqual(shape, denseShape)) {
    const shapes = `[${shape.join()}], but the model's has [${denseShape.join()}]`;
    throw mismatch(folder, `has "${name}" in shape ${shapes}`);
  }
  const sharedWith = (block: StoredBlock) => sizeOf(overlapOf(block, piece).shape);
  if (total(blocks.map(sharedWith)) !== piece.values.length) {
    throw damaged(folder, `has a manifest whose blocks do not make up "${name}"`);
  }
  return blocks.filter((block) => sharedWith(block) > 0);
}

/** Fills the `values` of each piece. */
export async function loadBlocks(
  folder: string,
  manifest: Manifest,
  pieces: readonly Piece[],
): Promise<void> {
  const reads = pieces.flatMap((piece) =>
    sourcesOf(folder, manifest, piece).map((block) => ({ piece, block })),
  );
  for (const shard of new Set(reads.map(({ block }) => block.shard))) {
    const path = shardPath(folder, manifest.save, shard);
    await readSafetensors(path, async (file) => {
      const { format, save, rank } = file.metadata;
      if (format !== FORMAT) throw damaged(path, "is not a shard of a Rankwise checkpoint");
      if (save !== manifest.save || rank !== `${shard}`) {
        throw damaged(path, `is another shard: that of rank ${String(rank)} in ${String(save)}`);
      }
      for (const { piece, block } of reads.filter((read) => read.block.shard === shard)) {
        const values = await file.read(piece.name, block.shape);
        if (digestOf(values) !== block.sha256) {
          throw damaged(path, `is corrupt: "${piece.name}" does not match its checksum`);
        }
        copyOverlap({ ...block, values }, piece);
      }
    });
  }
}
