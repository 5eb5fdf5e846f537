// The file of one rank's blocks in one save.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { FilledBlock } from "../blocks.js";
import { damaged } from "./error.js";
import { bytesOf } from "./files.js";
import { FORMAT, VERSION, type StoredBlock } from "./manifest.js";
import { readSafetensors, writeSafetensors } from "./safetensors.js";

const shardPath = (folder: string, shard: number) => join(folder, `rank-${shard}.safetensors`);

export const digestOf = (values: Float32Array): string =>
  createHash("sha256").update(bytesOf(values)).digest("hex");

export function writeShard(
  folder: string,
  save: string,
  shard: number,
  blocks: readonly (FilledBlock & { name: string })[],
): Promise<void> {
  const metadata = { format: FORMAT, version: `${VERSION}`, save, rank: `${shard}` };
  return writeSafetensors(shardPath(folder, shard), blocks, metadata);
}

/** Lends `use` a function that reads a block of the named tensor, and verifies it. */
export function readShard(
  folder: string,
  save: string,
  shard: number,
  use: (read: (name: string, block: StoredBlock) => Promise<Float32Array>) => Promise<void>,
): Promise<void> {
  const path = shardPath(folder, shard);
  return readSafetensors(path, async (file) => {
    const { format, save: itsSave, rank } = file.metadata;
    if (format !== FORMAT) throw damaged(path, "is not a shard of a Rankwise checkpoint");
    if (itsSave !== save || rank !== `${shard}`) {
      throw damaged(path, `is another shard: that of rank ${String(rank)} in ${String(itsSave)}`);
    }
    await use(async (name, { shape, sha256 }) => {
      const values = await file.read(name, shape);
      if (digestOf(values) === sha256) return values;
      throw damaged(path, `is corrupt: "${name}" does not match its checksum`);
    });
  });
}
