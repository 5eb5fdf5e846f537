// Saves the ranks' blocks: a shard per rank in a new folder, and then the manifest that points to it.
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ProcessGroup } from "@rankwise/core";
import type { Shape } from "../adapter.js";
import type { FilledBlock } from "../blocks.js";
import { checkInteger } from "../errors.js";
import { sizeOf, total } from "../rules/shapes.js";
import { CheckpointError, mismatch, onEveryRank, onFirstRank } from "./error.js";
import { commit, nextNumber, readHistory } from "./history.js";
import { toJson } from "./json.js";
import { newSaveName, type Manifest, type StoredBlock, type StoredTensor } from "./manifest.js";
import { countNonFinite } from "./non-finite.js";
import { digestOf, writeShard } from "./shard.js";

/** One rank's block of a tensor. */
export interface Piece extends FilledBlock {
  name: string;
  denseShape: Shape;
}

type BlockInfo = Omit<Piece, "values"> & { sha256: string; nonFinite: number };

/** Gives each distinct block to the one of its holders that has least to write so far. */
function assignBlocks(folder: string, infos: readonly BlockInfo[][]): Map<string, StoredTensor> {
  const holders = new Map<string, { info: BlockInfo; ranks: number[] }>();
  infos.forEach((own, rank) => {
    for (const info of own) {
      const key = JSON.stringify([info.name, info.offset]);
      const known = holders.get(key) ?? { info, ranks: [] };
      if (!isDeepStrictEqual(known.info, info)) {
        const ranks = `ranks ${known.ranks[0]} and ${rank}`;
        throw mismatch(folder, `was not saved: ${ranks} have different copies of "${info.name}"`);
      }
      holders.set(key, { info, ranks: [...known.ranks, rank] });
    }
  });

  const loads = infos.map(() => 0);
  const tensors = new Map<string, StoredTensor>();
  for (const { info, ranks } of holders.values()) {
    const { name, denseShape, ...block } = info;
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

/** Rank 0's part before any shard is written. */
async function begin(folder: string, tensors: Map<string, StoredTensor>, state: object) {
  const { json, literals } = toJson(state, (problem) => {
    const message = `the checkpoint in ${folder} was not saved: ${problem}`;
    return new CheckpointError("ERR_CHECKPOINT_METADATA", folder, message);
  });
  const history = await readHistory(folder);
  const number = nextNumber(history);
  const save = newSaveName(number);
  // Only rank 0 makes the folder, so a rank that sees another file system fails now and not at a load.
  await mkdir(join(folder, save), { recursive: true });
  const manifest: Manifest = {
    save,
    number,
    tensors: Object.fromEntries(tensors),
    state: json,
    literals,
  };
  return { history, manifest };
}

/** Every rank calls it. Rank 0's `state` is saved, and rank 0's `keep` says how many saves stay. */
export async function saveBlocks(
  group: ProcessGroup,
  folder: string,
  pieces: readonly Piece[],
  state: object,
  keep = 1,
): Promise<void> {
  if (keep !== Infinity) checkInteger("keep", keep, 1);
  const call = { label: "checkpoint" };
  const infos = pieces.map(({ values, ...piece }): BlockInfo => ({
    ...piece,
    sha256: digestOf(values),
    nonFinite: countNonFinite(values),
  }));
  const tensors = assignBlocks(folder, await group.allGatherObject(infos, call));
  const begun = await onFirstRank(group, folder, () => begin(folder, tensors, state));
  const save = await group.broadcastObject<string>(begun?.manifest.save ?? null, 0, call);

  const own = pieces.filter(({ name }) =>
    tensors.get(name)!.blocks.some(({ shard }) => shard === group.rank),
  );
  await onEveryRank(group, folder, () =>
    writeShard(join(folder, save), save, group.rank, own),
  ).catch(async (error: unknown) => {
    // Removes the partial save, which may be what has filled the disk.
    if (group.rank === 0) await Promise.allSettled([rm(join(folder, save), { recursive: true })]);
    throw error;
  });
  await onFirstRank(group, folder, () => commit(folder, begun!.history, begun!.manifest, keep));
}
