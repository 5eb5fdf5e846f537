// Puts together the blocks that one rank wants from those that were saved, at whatever layout.
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ProcessGroup } from "@rankwise/core";
import { copyOverlap, overlapOf } from "../blocks.js";
import { sizeOf, total } from "../rules/shapes.js";
import { warn } from "../warn.js";
import { CheckpointError, damaged, mismatch, onFirstRank } from "./error.js";
import { readHistory } from "./history.js";
import { restoreLiterals } from "./json.js";
import { CHECKPOINT_FILE, isSaveName, readManifest, SAVE_FILE } from "./manifest.js";
import type { Manifest, StoredBlock } from "./manifest.js";
import { countNonFinite, describeNonFinite, nonFiniteTensors } from "./non-finite.js";
import type { Piece } from "./save.js";
import { readShard } from "./shard.js";

export interface FoundManifest extends Manifest {
  /** Where the shards are, relative to the folder that the caller named. */
  shards: string;
}

/** `folder` is one that was saved to, or that of one of its saves. */
async function findManifest(folder: string): Promise<FoundManifest> {
  const latest = await readManifest(join(folder, CHECKPOINT_FILE));
  if (latest) return { ...latest, shards: latest.save };
  const own = await readManifest(join(folder, SAVE_FILE));
  if (own) return { ...own, shards: "." };
  // The latest save may have no manifest but the one in the folder above it.
  const name = basename(folder);
  const above = isSaveName(name) ? await readManifest(join(folder, "..", CHECKPOINT_FILE)) : null;
  if (above?.save === name) return { ...above, shards: "." };
  const message = `there is no checkpoint in ${folder}: it has no ${CHECKPOINT_FILE}`;
  throw new CheckpointError("ERR_CHECKPOINT_MISSING", folder, message);
}

async function warnOfNonFinite(folder: string, { shards }: FoundManifest, names: string[]) {
  if (names.length === 0) return;
  const [path, above] = [join(folder, shards), join(folder, shards, "..")];
  // The warning only suggests other saves, so a folder that cannot be listed is no error.
  const history = await readHistory(above).catch(() => undefined);
  warn(describeNonFinite(path, names, above, history?.saves ?? []));
}

/** Rank 0 reads it for all, so that they load one and the same save. Its `state` is as it was saved. */
export async function shareManifest(group: ProcessGroup, folder: string): Promise<FoundManifest> {
  const own = await onFirstRank(group, folder, async () => {
    const manifest = await findManifest(folder);
    try {
      restoreLiterals(manifest.state, manifest.literals);
    } catch {
      throw damaged(folder, "has a manifest whose literals do not fit its metadata");
    }
    await warnOfNonFinite(folder, manifest, nonFiniteTensors(manifest));
    return manifest;
  });
  return group.broadcastObject<FoundManifest>(own, 0, { label: "checkpoint" });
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
  manifest: FoundManifest,
  pieces: readonly Piece[],
): Promise<void> {
  const reads = pieces.flatMap((piece) =>
    sourcesOf(folder, manifest, piece).map((block) => ({ piece, block })),
  );
  for (const shard of new Set(reads.map(({ block }) => block.shard))) {
    await readShard(join(folder, manifest.shards), manifest.save, shard, async (read) => {
      for (const { piece, block } of reads.filter((own) => own.block.shard === shard)) {
        copyOverlap({ ...block, values: await read(piece.name, block) }, piece);
      }
    });
  }
  // A manifest of release 0.1.0 has no counts, so each rank looks at what it has read.
  const uncounted = new Set(
    reads.filter(({ block }) => block.nonFinite === undefined).map(({ piece }) => piece),
  );
  const names = [...uncounted]
    .filter(({ values }) => countNonFinite(values) > 0)
    .map(({ name }) => name);
  await warnOfNonFinite(folder, manifest, names);
}
