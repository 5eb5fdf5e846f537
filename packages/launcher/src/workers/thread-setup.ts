// Runs in a worker's thread, and gives it what a process gets from its command line and the preload.
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { workerData, type MessagePort } from "node:worker_threads";
import { packageFile } from "@rankwise/store/runtime";
import type { StreamName, ThreadCommand } from "../job/config.js";

/** A thread's writes block while the launcher has this much left to read, as on a full pipe. */
const MAX_UNREAD_BYTES = 64 * 1024;

export interface ThreadData extends Pick<ThreadCommand, "tsx" | "data"> {
  readonly env: NodeJS.ProcessEnv;
  readonly port: MessagePort;
  /** One shared counter. */
  readonly unreadBytes: Int32Array;
}

export type ThreadMessage =
  | { readonly stream: StreamName; readonly bytes: Uint8Array }
  | { readonly reply: unknown };

/** Gives the command's `data`, and the function that calls its `onReply`. */
export async function setUpThread(): Promise<{ data: unknown; reply: (value: unknown) => void }> {
  const thread = workerData as ThreadData;
  for (const [name, value] of Object.entries(thread.env)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  sendOutput("stdout", thread);
  sendOutput("stderr", thread);
  const preload = packageFile("@rankwise/launcher", import.meta.url, "dist/preload/index.cjs");
  const require = createRequire(preload);
  (require(fileURLToPath(preload)) as typeof import("../preload/index.cjs")).recordUncaughtErrors();
  if (thread.tsx) await registerTsx(thread.tsx);
  return {
    data: thread.data,
    reply: (reply) => thread.port.postMessage({ reply } satisfies ThreadMessage),
  };
}

/** Node's own stream holds writes back until the thread is idle, so a stopped thread would lose them. */
function sendOutput(stream: StreamName, { port, unreadBytes }: ThreadData): void {
  process[stream]._writev = (chunks, done) => {
    for (const { chunk, encoding } of chunks) {
      // A copy, since a message would take along all of the pool that a small Buffer lies in.
      const bytes = new Uint8Array(Buffer.from(chunk as string, encoding));
      Atomics.add(unreadBytes, 0, bytes.length);
      port.postMessage({ stream, bytes } satisfies ThreadMessage);
    }
    for (let unread; (unread = Atomics.load(unreadBytes, 0)) > MAX_UNREAD_BYTES;)
      Atomics.wait(unreadBytes, 0, unread);
    done();
  };
}

/** On Node 20, `--import=tsx` has no effect in a thread. */
async function registerTsx(tsx: string): Promise<void> {
  for (const api of ["tsx/cjs/api", "tsx/esm/api"]) {
    // The CommonJS build, which is the one that `resolve` gives, cannot find its own hooks on Node 20.
    const path = createRequire(tsx)
      .resolve(api)
      .replace(/\.cjs$/, ".mjs");
    ((await import(pathToFileURL(path).href)) as { register(): void }).register();
  }
}
