// Saves the ranks' blocks: a shard per rank in a new folder, and then the manifest that points to it.
import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ProcessGroup } from "@rankwise/core";
import type { Shape } from "../adapter.js";
import type { FilledBlock } from "../blocks.js";
import { sizeOf, total } from "../rules/shapes.js";
import { mismatch, onEveryRank, onFirstRank } from "./error.js";
import { commitManifest, digestOf, FORMAT, isSaveName } from "./manifest.js";
import { newSaveName, shardPath, VERSION } from "./manifest.js";
import type { StoredBlock, StoredTensor } from "./manifest.js";
import { writeSafetensors } from "./safetensors.js";

/** One rank's block of a tensor. */
export interface Piece extends FilledBlock {
  name: string;
  denseShape: Shape;
}

type Offer = Omit<Piece, "values"> & { sha256: string };

/** Gives each distinct block to the one of its holders that has least to write so far. */
function assignBlocks(folder: string, offers: readonly Offer[][]): Map<string, StoredTensor> {
  const holders = new Map<string, { offer: Offer; ranks: number[] }>();
  offers.forEach((own, rank) => {
    for (const offer of own) {
      const key = JSON.stringify([offer.name, offer.offset]);
      const known = holders.get(key) ?? { offer, ranks: [] };
      if (!isDeepStrictEqual(known.offer, offer)) {
        const ranks = `ranks ${known.ranks[0]} and ${rank}`;
        throw mismatch(folder, `was not saved: ${ranks} have different copies of "${offer.name}"`);
      }
      holders.set(key, { offer, ranks: [...known.ranks, rank] });
    }
  });

  const loads = offers.map(() => 0);
  const tensors = new Map<string, StoredTensor>();
  for (const { offer, ranks } of holders.values()) {
    const { name, denseShape, ...block } = offer;
    const shard = ranks.reduce((best, rank) => (loads[rank]! < loads[best]! ? rank : best));
    loads[shard]! += sizeOf(block.shape);
    const blocks: StoredBlock[] = [...(tensors.get(name)?.blocks ?? []), { ...block, shard }];
    tensors.set(name, { shape: denseShape, blocks });
  }
  for (const [name, { shape, blocks }] of tensors) {
    if (total(blocks.map((block) => sizeOf(block.shape))) === sizeOf(shape)) continue;
    throw mismatch(
      folder,
      `was not saved: the slices of "${name}" in this group do not make it up`,
    );
  }
  return tensors;
}

/** Earlier saves, and those that were cut short. */
async function removeOtherSaves(folder: string, save: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (isSaveName(name) && name !== save) await rm(join(folder, name), { recursive: true });
  }
}

/** Every rank calls it. `state` is JSON, and rank 0's is kept. */
export async function saveBlocks(
  group: ProcessGroup,
  folder: string,
  pieces: readonly Piece[],
  state: unknown,
): Promise<void> {
  const call = { label: "checkpoint" };
  const offers = pieces.map(({ values, ...piece }) => ({ ...piece, sha256: digestOf(values) }));
  const tensors = assignBlocks(folder, await group.allGatherObject(offers, call));
  const save = await group.broadcastObject(newSaveName(), 0, call);

  // Only rank 0 makes the folder, so a rank that sees another file system fails here and not at a load.
  await onFirstRank(group, folder, () => mkdir(join(folder, save), { recursive: true }));
  const own = pieces.filter(({ name }) =>
    tensors.get(name)!.blocks.some(({ shard }) => shard === group.rank),
  );
  const metadata = { format: FORMAT, version: `${VERSION}`, save, rank: `${group.rank}` };
  await onEveryRank(group, folder, () =>
    writeSafetensors(shardPath(folder, save, group.rank), own, metadata),
  ).catch(async (error: unknown) => {
    // What was written may be what has filled the disk.
    if (group.rank === 0) await Promise.allSettled([rm(join(folder, save), { recursive: true })]);
    throw error;
  });
  await onFirstRank(group, folder, async () => {
    await commitManifest(folder, { save, tensors: Object.fromEntries(tensors), state });
    await removeOtherSaves(folder, save);
  });
}
