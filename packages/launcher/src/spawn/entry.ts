// The script that each rank of spawn() runs: it calls the module's default export.
import { isMainThread } from "node:worker_threads";
import { SCRATCH_VARIABLE } from "../job/config.js";
import { setUpThread } from "../workers/thread-setup.js";
import { markBuffers, restoreBuffers, type Marked } from "./clone.js";
import { packThrown, put, take, type Call } from "./exchange.js";

const thread = isMainThread ? undefined : await setUpThread();
const dir = process.env[SCRATCH_VARIABLE] ?? "";
const rank = Number(process.env["RANK"]);

// This sees what the function throws, and also what its timers and dropped promises do.
process.on("uncaughtExceptionMonitor", (error) => put(dir, `thrown-${rank}`, packThrown(error)));

const { moduleUrl, args } = thread
  ? restoreBuffers(thread.data as Marked<Call>)
  : take(dir, "call");
const { default: main } = (await import(moduleUrl)) as { default: unknown };
if (typeof main !== "function") {
  throw new TypeError(`The default export of ${moduleUrl} is not a function`);
}
const result: unknown = await main(rank, ...args);
if (thread) thread.reply(markBuffers(result));
else put(dir, `result-${rank}`, result);
