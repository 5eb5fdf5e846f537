// The safetensors format, for float32: a 64-bit length, a JSON header of that length, then the elements.
import { open, type FileHandle } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import type { Shape } from "../adapter.js";
import { sizeOf } from "../rules/shapes.js";
import { damaged, isAbsent } from "./error.js";
import { bytesOf, writeDurably } from "./files.js";

const LENGTH_BYTES = 8;
/** The reference implementation's limit. */
const MAX_HEADER_BYTES = 100_000_000;
const MAX_READ_BYTES = 2 ** 30;

interface Entry {
  dtype: string;
  shape: Shape;
  data_offsets: [begin: number, end: number];
}

export function writeSafetensors(
  path: string,
  tensors: readonly { name: string; shape: Shape; values: Float32Array }[],
  metadata: Readonly<Record<string, string>>,
): Promise<void> {
  let end = 0;
  const entries = tensors.map(({ name, shape, values }): [string, Entry] => [
    name,
    { dtype: "F32", shape, data_offsets: [end, (end += values.byteLength)] },
  ]);
  const json = JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) });
  // Spaces pad the header, so that a reader that maps the file finds the elements aligned.
  const header = Buffer.alloc(LENGTH_BYTES + Math.ceil(Buffer.byteLength(json) / 8) * 8, " ");
  header.writeBigUInt64LE(BigInt(header.length - LENGTH_BYTES));
  header.write(json, LENGTH_BYTES);
  return writeDurably(path, [header, ...tensors.map(({ values }) => bytesOf(values))]);
}

export interface SafetensorsReader {
  metadata: Readonly<Record<string, unknown>>;
  read(name: string, shape: Shape): Promise<Float32Array>;
}

async function readerOf(path: string, file: FileHandle): Promise<SafetensorsReader> {
  const { size } = await file.stat();
  const truncated = (needed: number) =>
    damaged(path, `is truncated: it has ${size} bytes, but needs at least ${needed}`);
  async function fill<Bytes extends Uint8Array>(bytes: Bytes, position: number): Promise<Bytes> {
    for (let done = 0; done < bytes.length;) {
      const length = Math.min(bytes.length - done, MAX_READ_BYTES);
      const { bytesRead } = await file.read(bytes, done, length, position + done);
      if (bytesRead === 0) throw truncated(position + bytes.length);
      done += bytesRead;
    }
    return bytes;
  }

  const headerBytes = Number((await fill(Buffer.alloc(LENGTH_BYTES), 0)).readBigUInt64LE());
  if (headerBytes > MAX_HEADER_BYTES) throw damaged(path, "is not a safetensors file");
  const json = (await fill(Buffer.alloc(headerBytes), LENGTH_BYTES)).toString();
  let header: Record<string, Partial<Entry> | undefined>;
  try {
    header = { ...(JSON.parse(json) as typeof header) };
  } catch {
    throw damaged(path, "is not a safetensors file: its header is not JSON");
  }

  async function read(name: string, shape: Shape): Promise<Float32Array> {
    const entry = header[name];
    const begin = entry?.data_offsets?.[0] ?? -1;
    const isSound = Number.isSafeInteger(begin) && begin >= 0 && entry?.dtype === "F32";
    if (!isSound || !isDeepStrictEqual(entry.shape, shape)) {
      throw damaged(path, `has no float32 tensor "${name}" of shape [${shape.join()}]`);
    }
    const values = new Float32Array(sizeOf(shape));
    await fill(bytesOf(values), LENGTH_BYTES + headerBytes + begin);
    return values;
  }
  return { metadata: header.__metadata__ ?? {}, read };
}

/** Lends `use` the open file. It reads only the header and the tensors that are asked for. */
export async function readSafetensors(
  path: string,
  use: (reader: SafetensorsReader) => Promise<void>,
): Promise<void> {
  const file = await open(path).catch((error: unknown) => {
    throw isAbsent(error) ? damaged(path, "is missing") : error;
  });
  try {
    await use(await readerOf(path, file));
  } finally {
    await file.close();
  }
}
