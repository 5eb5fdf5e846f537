// The program of every rank that the harness starts: it calls one function and reports how that ended.
import { parentPort } from "node:worker_threads";
import { Topics } from "./protocol.js";
import type { Message, RankContext } from "./protocol.js";

const inbox = (parentPort ?? process) as NodeJS.EventEmitter;
const channel = parentPort ?? process.channel!;
const topics = new Topics();

function send(message: Message): Promise<void> {
  if (parentPort) return Promise.resolve(parentPort.postMessage(message));
  return new Promise((resolve) => process.send!(message, () => resolve()));
}

// The channel holds the process only while it is listened to, so a rank ends as a plain program would.
let listeners = 0;
async function heard<T>(topic: string): Promise<T> {
  if (listeners++ === 0) channel.ref();
  const value = await topics.heard<T>(topic);
  if (--listeners === 0) channel.unref();
  return value;
}

/** Structured cloning drops an error's own fields, such as `code`. */
function fieldsOf(thrown: unknown): Record<string, unknown> {
  if (!(thrown instanceof Error)) return { message: String(thrown) };
  const { name, message, stack, code, ranks, worldRanks } = thrown as Error &
    Record<string, unknown>;
  return { name, message, stack, code, ranks, worldRanks };
}

async function run({ module, name, rank, size, args }: Message & { kind: "start" }): Promise<void> {
  const tell = (topic: string, value?: unknown) => send({ kind: "tell", topic, value });
  try {
    const exported = ((await import(module)) as Record<string, unknown>)[name];
    if (typeof exported !== "function") throw new Error(`${module} exports no function "${name}"`);
    const context: RankContext = { rank, size, args, tell, heard };
    await send({ kind: "returned", value: await exported(context) });
  } catch (thrown) {
    process.exitCode = 1;
    await send({ kind: "threw", fields: fieldsOf(thrown) });
  }
}

inbox.on("message", (message: Message) => {
  if (message.kind === "tell") topics.told(message.topic, message.value);
  if (message.kind !== "start") return;
  channel.unref();
  void run(message);
});
inbox.on("disconnect", () => process.exit(1));
