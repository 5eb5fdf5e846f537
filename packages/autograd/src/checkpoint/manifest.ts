// The file that says which save is the checkpoint, and which shard holds each block of each tensor.
import { createHash, randomBytes } from "node:crypto";
import { readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import type { Shape } from "../adapter.js";
import type { Block } from "../blocks.js";
import { CheckpointError, damaged, isAbsent } from "./error.js";
import { bytesOf, flush, writeDurably } from "./files.js";

export const FORMAT = "rankwise-checkpoint";
/** Raise it with any change that an earlier release would misread, and keep reading the earlier ones. */
export const VERSION = 1;

export interface StoredBlock extends Block {
  shard: number;
  sha256: string;
}

export interface StoredTensor {
  /** The dense shape. */
  shape: Shape;
  blocks: StoredBlock[];
}

export interface Manifest {
  /** The folder of the shards. */
  save: string;
  tensors: Record<string, StoredTensor>;
  /** What the framework's layer keeps besides tensors. */
  state: unknown;
}

export const newSaveName = (): string => `save-${randomBytes(8).toString("hex")}`;
export const isSaveName = (name: string): boolean => /^save-[\da-f]{16}$/.test(name);

export const shardPath = (folder: string, save: string, shard: number): string =>
  join(folder, save, `rank-${shard}.safetensors`);

export const digestOf = (values: Float32Array): string =>
  createHash("sha256").update(bytesOf(values)).digest("hex");

const FILE = `${FORMAT}.json`;

/** The one step that makes a save the checkpoint: a rename either happens or does not. */
export async function commitManifest(folder: string, manifest: Manifest): Promise<void> {
  const draft = join(folder, manifest.save, FILE);
  const json = JSON.stringify({ format: FORMAT, version: VERSION, ...manifest });
  await writeDurably(draft, [Buffer.from(`${json}\n`)]);
  await flush(join(folder, manifest.save));
  await flush(folder);
  await rename(draft, join(folder, FILE));
  await flush(folder);
}

const isCount = (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 0;
const areCounts = (list: unknown) => Array.isArray(list) && list.every(isCount);

function isSound(tensor: StoredTensor | null): boolean {
  if (!areCounts(tensor?.shape) || !Array.isArray(tensor!.blocks)) return false;
  const isInside = (list: Shape | undefined) =>
    areCounts(list) && list!.length === tensor!.shape.length;
  return tensor!.blocks.every(
    (block: StoredBlock | null) =>
      isCount(block?.shard) && isInside(block!.offset) && isInside(block!.shape),
  );
}

export async function readManifest(folder: string): Promise<Manifest> {
  const path = join(folder, FILE);
  const text = await readFile(path, "utf8").catch((error: unknown) => {
    if (!isAbsent(error)) throw error;
    const message = `there is no checkpoint in ${folder}: it has no ${FILE}`;
    throw new CheckpointError("ERR_CHECKPOINT_MISSING", folder, message);
  });
  let parsed: Manifest & { format?: unknown; version?: unknown };
  try {
    parsed = { ...(JSON.parse(text) as Manifest) };
  } catch {
    throw damaged(path, "is truncated, or is not JSON");
  }
  const { format, version, save, tensors, state } = parsed;
  if (format !== FORMAT) throw damaged(path, "is not the manifest of a Rankwise checkpoint");
  if (version !== VERSION) {
    const message = `${path} has format version ${String(version)}, but this release reads up to ${VERSION}`;
    throw new CheckpointError("ERR_CHECKPOINT_VERSION", path, message);
  }
  if (!isSaveName(save) || !tensors || !Object.values(tensors).every(isSound)) {
    throw damaged(path, "has a malformed list of tensors");
  }
  return { save, tensors, state };
}
