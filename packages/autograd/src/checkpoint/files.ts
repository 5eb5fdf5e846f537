// Writes that are on the disk when they resolve.
import { open, writeFile } from "node:fs/promises";

export async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

export async function writeDurably(path: string, parts: readonly Uint8Array[]): Promise<void> {
  await writeFile(path, parts);
  await flush(path);
}

export const bytesOf = (values: Float32Array): Uint8Array =>
  new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
