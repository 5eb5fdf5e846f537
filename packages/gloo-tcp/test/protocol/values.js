// Objects' bytes, written from docs/protocol.md without node:v8.
const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);

function write(value) {
  switch (typeof value) {
    case "undefined":
      return [0x5f];
    case "number":
      return [0x4e, ...new Uint8Array(Float64Array.of(value).buffer)];
    case "bigint": {
      const words = [];
      for (let rest = value < 0n ? -value : value; rest > 0n; rest >>= 64n) words.push(rest);
      const bytes = new Uint8Array(BigUint64Array.from(words).buffer);
      return [0x5a, ...varint(2 * bytes.length + Number(value < 0n)), ...bytes];
    }
    case "string":
      return [0x63, ...varint(2 * value.length), ...Buffer.from(value, "utf16le")];
    default: {
      const entries = Object.entries(value);
      return [0x6f, ...entries.flat().flatMap(write), 0x7b, ...varint(entries.length)];
    }
  }
}

export const encode = (value) => Uint8Array.from([0xff, 0x0f, ...write(value)]);

export function decode(message) {
  const bytes = Buffer.from(message);
  const objects = [];
  let at = 0;
  const take = (length) => bytes.subarray(at, (at += length));
  const readVarint = () =>
    bytes[at++] < 128 ? bytes[at - 1] : bytes[at - 1] - 128 + 128 * readVarint();
  const read = () => READERS[bytes[at++]]();
  const READERS = {
    0x00: read,
    0x5f: () => undefined,
    0x49: (n = readVarint()) => (n % 2 === 0 ? n / 2 : -(n + 1) / 2),
    0x4e: () => take(8).readDoubleLE(),
    0x5a: (n = readVarint()) =>
      take(n >> 1).reduceRight((sum, byte) => 256n * sum + BigInt(byte), 0n) * (n & 1 ? -1n : 1n),
    0x22: () => take(readVarint()).toString("latin1"),
    0x63: () => take(readVarint()).toString("utf16le"),
    0x5e: () => objects[readVarint()],
    0x6f() {
      const object = {};
      objects.push(object);
      while (bytes[at] !== 0x7b) object[read()] = read();
      at++;
      readVarint();
      return object;
    },
  };
  if (take(2).toString("hex") !== "ff0f") throw new Error("another version of the format");
  return read();
}
