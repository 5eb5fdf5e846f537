// The saves of one folder: which count, in what order, and which of them stay. Only rank 0 changes it.
//
// A save gets a manifest of its own after its commit, and loses it before its shards. So the saves that
// count are those that have one, and the latest, which a kill or release 0.1.0 may have left without.
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { warn } from "../warn.js";
import { CheckpointError, isAbsent, messageOf } from "./error.js";
import { flush } from "./files.js";
import { CHECKPOINT_FILE, isSaveName, readManifest, SAVE_FILE, writeManifest } from "./manifest.js";
import type { Manifest } from "./manifest.js";
import { countNonFinite, describeNonFinite, nonFiniteTensors, bestFallback } from "./non-finite.js";
import { readShard } from "./shard.js";

export interface History {
  /** Newest first. */
  saves: Manifest[];
  /** The latest save, if it has no manifest of its own. It is not among `saves`. */
  unlisted: Manifest | undefined;
  /** The names of saves that were cut short, or whose removal was. */
  leftovers: string[];
}

/** Gives `undefined` for a manifest that is absent or of no use, and throws if it cannot tell. */
const readIfSound = (path: string): Promise<Manifest | undefined> =>
  readManifest(path).catch((error: unknown) => {
    if (error instanceof CheckpointError) return undefined;
    throw error;
  });

/** Runs a step whose failure does not put the checkpoint at risk. Tells whether it worked. */
async function attempt(failure: string, step: () => Promise<unknown>): Promise<boolean> {
  try {
    await step();
    return true;
  } catch (error) {
    warn(`${failure}: ${messageOf(error)}`);
    return false;
  }
}

export async function readHistory(folder: string): Promise<History> {
  const history: History = { saves: [], unlisted: undefined, leftovers: [] };
  const names = await readdir(folder).catch((error: unknown) => {
    if (isAbsent(error)) return [];
    throw error;
  });
  for (const name of names.filter(isSaveName)) {
    await attempt(`${join(folder, name)} cannot be read, and is left as it is`, async () => {
      const own = await readIfSound(join(folder, name, SAVE_FILE));
      if (own?.save === name) return void history.saves.push(own);
      const latest = await readIfSound(join(folder, CHECKPOINT_FILE));
      if (latest?.save === name) history.unlisted = latest;
      else history.leftovers.push(name);
    });
  }
  history.saves.sort((a, b) => b.number - a.number);
  return history;
}

export const nextNumber = ({ saves, unlisted }: History): number =>
  Math.max(saves[0]?.number ?? 0, unlisted?.number ?? 0) + 1;

/** Gives a save the manifest that it lacks, with the counts that release 0.1.0 did not take. */
async function adopt(folder: string, manifest: Manifest): Promise<void> {
  const shards = join(folder, manifest.save);
  for (const [name, { blocks }] of Object.entries(manifest.tensors)) {
    for (const block of blocks.filter(({ nonFinite }) => nonFinite === undefined)) {
      await readShard(shards, manifest.save, block.shard, async (read) => {
        block.nonFinite = countNonFinite(await read(name, block));
      });
    }
  }
  await writeManifest(shards, manifest, join(shards, SAVE_FILE));
  await flush(shards);
}

async function removeSave(path: string): Promise<void> {
  // An error here is ignored: removing the folder meets it again, and reports it.
  await Promise.allSettled([rm(join(path, SAVE_FILE))]);
  await rm(path, { recursive: true, force: true });
}

/**
 * Makes the save whose shards are written the checkpoint. The last `keep` saves stay, and the best fallback.
 * It rejects only if the save before is still the checkpoint.
 */
export async function commit(
  folder: string,
  { saves: earlier, unlisted, leftovers }: History,
  manifest: Manifest,
  keep: number,
): Promise<void> {
  const path = join(folder, manifest.save);
  const nonFinite = nonFiniteTensors(manifest);
  const [saves, obsolete] = [[manifest, ...earlier], [...leftovers]];
  if (unlisted && keep === 1 && nonFinite.length === 0) {
    obsolete.push(unlisted.save);
  } else if (unlisted) {
    const failure = `the save before, ${join(folder, unlisted.save)}, cannot be kept`;
    if (await attempt(failure, () => adopt(folder, unlisted))) saves.splice(1, 0, unlisted);
  }

  await flush(path);
  await flush(folder);
  await writeManifest(path, manifest, join(folder, CHECKPOINT_FILE));

  if (nonFinite.length > 0) warn(describeNonFinite(path, nonFinite, folder, saves));
  const unflushed = `${path} is saved, but may not be on the disk yet, so older saves stay`;
  if (!(await attempt(unflushed, () => flush(folder)))) return;
  await attempt(`${path} is saved, but has no manifest of its own`, () => adopt(folder, manifest));

  const best = bestFallback(saves);
  for (const old of saves.slice(keep)) if (old !== best) obsolete.push(old.save);
  for (const old of obsolete.map((name) => join(folder, name))) {
    await attempt(`${path} is saved, but ${old} cannot be deleted`, () => removeSave(old));
  }
}
