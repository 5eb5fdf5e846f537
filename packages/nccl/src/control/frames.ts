// Structured-clone values on a byte stream, each behind its length.
import type { Socket } from "node:net";
import { deserialize, serialize } from "node:v8";

const HEADER_BYTES = 6;

export function writeFrame(socket: Socket, value: unknown): void {
  const body = serialize(value);
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUIntLE(body.length, 0, HEADER_BYTES);
  socket.cork();
  socket.write(header);
  socket.write(body);
  socket.uncork();
}

export function readFrames(socket: Socket, onFrame: (value: unknown) => void): void {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = HEADER_BYTES;
  socket.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    buffered += chunk.length;
    if (buffered < needed) return;
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    for (;;) {
      needed = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUIntLE(0, HEADER_BYTES));
      if (rest.length < needed) break;
      onFrame(deserialize(rest.subarray(HEADER_BYTES, needed)));
      rest = rest.subarray(needed);
    }
    chunks = rest.length > 0 ? [rest] : [];
    buffered = rest.length;
  });
}
