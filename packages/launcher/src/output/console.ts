// The launcher's stdout and stderr, shared by all its workers so that no two mix within a line.
import { fstatSync, writeFileSync } from "node:fs";
import type { StreamName } from "../job/config.js";

export interface WriteFailure {
  readonly stream: StreamName;
  readonly error: NodeJS.ErrnoException;
}

/** After a pipe's stat without `bigint`, Node's module loader fails to resolve the next symlink. */
const statOf = (fd: number) => fstatSync(fd, { bigint: true });

export const describeWriteFailure = ({ stream, error }: WriteFailure): string =>
  `could not write to its ${stream}: ${error.message}`;

const failureListeners = new Set<(failure: WriteFailure) => void>();

/** Text here is latin1, a character to a byte, so that any bytes pass through unchanged. */
export class ConsoleStream {
  /** The first write that failed. Later ones are dropped. */
  failure: WriteFailure | undefined;
  readonly #name: StreamName;
  readonly #stream: typeof process.stdout | typeof process.stderr;
  readonly #isFile: boolean;
  /** The last line, while it is unfinished: a progress display or a prompt. */
  #openLine: { readonly author: object; readonly text: string } | undefined;
  #pendingWrites = 0;
  #flushListeners: (() => void)[] = [];

  constructor(name: StreamName) {
    this.#name = name;
    this.#stream = process[name];
    // A worker thread's streams have no descriptor.
    this.#isFile = this.#stream.fd !== undefined && statOf(this.#stream.fd).isFile();
  }

  /** Whether the reader has fallen behind. */
  get isBackedUp(): boolean {
    return this.#pendingWrites > 0 && this.#stream.writableNeedDrain;
  }

  /** Writes text that starts at the start of a line. It replaces the author's own unfinished line. */
  write(author: object, text: string): void {
    const open = this.#openLine;
    const lastLine = text.slice(text.lastIndexOf("\n") + 1);
    this.#openLine = lastLine ? { author, text: lastLine } : undefined;
    if (!open) this.#send(text);
    else if (open.author !== author) this.#send(`\n${text}`);
    else this.#send(text.startsWith(open.text) ? text.slice(open.text.length) : `\r${text}`);
  }

  /** Settles when all that was written has left this process, or has failed to. */
  async flushed(): Promise<void> {
    if (this.#pendingWrites > 0)
      await new Promise<void>((resolve) => this.#flushListeners.push(resolve));
  }

  #send(text: string): void {
    if (this.failure) return;
    if (this.#isFile) return this.#sendToFile(text);
    this.#pendingWrites++;
    this.#stream.write(text, "latin1", (error) => {
      if (error) {
        // The stream emits the error next, and that would end the process.
        if (this.#stream.listenerCount("error") === 0) this.#stream.once("error", () => {});
        this.#fail(error);
      }
      if (--this.#pendingWrites > 0) return;
      for (const listener of this.#flushListeners.splice(0)) listener();
    });
  }

  /** Node's own stream takes no notice when a filling disk accepts only a part of a write. */
  #sendToFile(text: string): void {
    try {
      writeFileSync(this.#stream.fd, text, "latin1");
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  #fail(error: Error): void {
    if (this.failure) return;
    const failure = (this.failure = { stream: this.#name, error });
    for (const listener of failureListeners) listener(failure);
  }
}

let streams: Record<StreamName, ConsoleStream> | undefined;

export function consoleStream(name: StreamName): ConsoleStream {
  if (!streams) {
    const stdout = new ConsoleStream("stdout");
    // Two queues of writes to one pipe or terminal could cut into each other's lines.
    const [out, err] = [statOf(1), statOf(2)];
    const shared = out.dev === err.dev && out.ino === err.ino;
    streams = { stdout, stderr: shared ? stdout : new ConsoleStream("stderr") };
  }
  return streams[name];
}

export async function flushConsole(): Promise<void> {
  await Promise.all(Object.values(streams ?? {}).map((stream) => stream.flushed()));
}

/** Calls `listener` for each stream that has failed or fails. Gives the function that ends this. */
export function onWriteFailure(listener: (failure: WriteFailure) => void): () => void {
  for (const { failure } of Object.values(streams ?? {})) if (failure) listener(failure);
  failureListeners.add(listener);
  return () => void failureListeners.delete(listener);
}

export const toLatin1 = (text: string): string => Buffer.from(text).toString("latin1");

/** Prints a message of the launcher's own, with any further lines indented under the first. */
export function say(message: string): void {
  const text = `[rankwise] ${message.replaceAll("\n", "\n[rankwise]   ")}\n`;
  consoleStream(consoleStream("stderr").failure ? "stdout" : "stderr").write(say, toLatin1(text));
}
