// The launcher's stdout and stderr, shared by all its workers so that no two mix within a line.
import { fstatSync } from "node:fs";
import type { StreamName } from "../job/config.js";

/** Text here is latin1, a character to a byte, so that any bytes pass through unchanged. */
export class ConsoleStream {
  readonly stream: NodeJS.WriteStream;
  /** Whose progress display occupies the last, unfinished line. */
  #progressOwner: object | undefined;
  #drainListeners: (() => void)[] = [];

  constructor(stream: NodeJS.WriteStream) {
    this.stream = stream;
  }

  /** Writes text that starts at the start of a line. It replaces the author's own unfinished line. */
  write(author: object, text: string): void {
    const lineStart = !this.#progressOwner ? "" : this.#progressOwner === author ? "\r" : "\n";
    this.#progressOwner = text.endsWith("\n") ? undefined : author;
    this.stream.write(lineStart + text, "latin1");
  }

  /** Calls `listener` when the reader has caught up. */
  onDrain(listener: () => void): void {
    if (this.#drainListeners.push(listener) > 1) return;
    this.stream.once("drain", () => {
      for (const waiting of this.#drainListeners.splice(0)) waiting();
    });
  }
}

let streams: Record<StreamName, ConsoleStream> | undefined;

export function consoleStream(name: StreamName): ConsoleStream {
  if (!streams) {
    const stdout = new ConsoleStream(process.stdout);
    // Two queues of writes to one pipe or terminal could cut into each other's lines.
    const [out, err] = [fstatSync(1), fstatSync(2)];
    const shared = out.dev === err.dev && out.ino === err.ino;
    streams = { stdout, stderr: shared ? stdout : new ConsoleStream(process.stderr) };
  }
  return streams[name];
}

/** Prints a message of the launcher's own, with any further lines indented under the first. */
export function say(message: string): void {
  const text = `[rankwise] ${message.replaceAll("\n", "\n[rankwise]   ")}\n`;
  consoleStream("stderr").write(say, Buffer.from(text).toString("latin1"));
}
