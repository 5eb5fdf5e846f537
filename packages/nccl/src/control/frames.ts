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

/**
 * Node destroys a socket at a failed write, and with it what has arrived unread, such as the news
 * that this rank was dropped. After this it reads on to the end, and `onError` hears of the failure.
 */
export function outliveFailedWrites(socket: Socket, onError: (error: Error) => void): void {
  const [write, writev] = [socket._write.bind(socket), socket._writev!.bind(socket)];
  const forgiving = (done: () => void) => (error?: Error | null) => {
    if (error) onError(error);
    done();
  };
  socket._write = (chunk, encoding, done) => write(chunk, encoding, forgiving(done));
  socket._writev = (chunks, done) => writev(chunks, forgiving(done));
}
