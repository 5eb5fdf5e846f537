// The file that says which save is the checkpoint, and which shard holds each block of each tensor.
import { randomInt } from "node:crypto";
import { readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import type { Shape } from "../adapter.js";
import type { Block } from "../blocks.js";
import { CheckpointError, damaged, isAbsent } from "./error.js";
import { writeDurably } from "./files.js";
import type { Literal } from "./json.js";

export const FORMAT = "rankwise-checkpoint";
/** Raise it with any change that an earlier release would misread, and keep reading the earlier ones. */
export const VERSION = 1;

export interface StoredBlock extends Block {
  shard: number;
  sha256: string;
  /** How many of its values are NaN or infinite. Release 0.1.0 did not count them. */
  nonFinite?: number;
}

export interface StoredTensor {
  /** The dense shape. */
  shape: Shape;
  blocks: StoredBlock[];
}

export interface Manifest {
  /** The folder of the shards. */
  save: string;
  /** Orders the saves of one folder, from 1. A save of release 0.1.0 has 0. */
  number: number;
  tensors: Record<string, StoredTensor>;
  /** What the framework's layer keeps besides tensors. */
  state: unknown;
  /** The values in `state` that JSON cannot spell. */
  literals: Literal[];
}

/** The manifest of a folder's latest save. */
export const CHECKPOINT_FILE = `${FORMAT}.json`;
/** The copy that a save keeps beside its shards. */
export const SAVE_FILE = "rankwise-save.json";

/**
 * The format asks for 16 hexadecimal digits. The number, in decimal, sorts the saves for the user, and
 * random letters keep apart two attempts at the same number.
 */
export function newSaveName(number: number): string {
  const letters = Array.from({ length: 8 }, () => "abcdef"[randomInt(6)]).join("");
  return `save-${`${number}`.padStart(8, "0").padEnd(16, letters)}`;
}

export const isSaveName = (name: string): boolean => /^save-[\da-f]{16}$/.test(name);

/** Writes the manifest as a draft in the folder `shards`, and renames it to `path` atomically. */
export async function writeManifest(
  shards: string,
  manifest: Manifest,
  path: string,
): Promise<void> {
  const draft = join(shards, "draft.json");
  const json = JSON.stringify({ format: FORMAT, version: VERSION, ...manifest });
  await writeDurably(draft, [Buffer.from(`${json}\n`)]);
  await rename(draft, path);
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

/** Gives `undefined` if there is no such file. */
export async function readManifest(path: string): Promise<Manifest | undefined> {
  const text = await readFile(path, "utf8").catch((error: unknown) => {
    if (!isAbsent(error)) throw error;
  });
  if (text === undefined) return undefined;
  let parsed: Partial<Manifest> & { format?: unknown; version?: unknown };
  try {
    parsed = { ...(JSON.parse(text) as Manifest) };
  } catch {
    throw damaged(path, "is truncated, or is not JSON");
  }
  const { format, version, save = "", number = 0, tensors, state, literals = [] } = parsed;
  if (format !== FORMAT) throw damaged(path, "is not the manifest of a Rankwise checkpoint");
  if (version !== VERSION) {
    const message = `${path} has format version ${String(version)}, but this release reads up to ${VERSION}`;
    throw new CheckpointError("ERR_CHECKPOINT_VERSION", path, message);
  }
  if (!isSaveName(save) || !tensors || !Object.values(tensors).every(isSound)) {
    throw damaged(path, "has a malformed list of tensors");
  }
  if (!isCount(number)) throw damaged(path, "has a malformed number");
  return { save, number, tensors, state, literals };
}
