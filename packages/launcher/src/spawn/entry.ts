// The script that each rank of spawn() runs: it calls the module's default export.
import { SCRATCH_VARIABLE } from "../job/config.js";
import { packThrown, put, take } from "./exchange.js";

const dir = process.env[SCRATCH_VARIABLE] ?? "";
const rank = Number(process.env["RANK"]);

// This sees what the function throws, and also what its timers and dropped promises do.
process.on("uncaughtExceptionMonitor", (error) => put(dir, `thrown-${rank}`, packThrown(error)));

const { moduleUrl, args } = take(dir, "call");
const { default: main } = (await import(moduleUrl)) as { default: unknown };
if (typeof main !== "function") {
  throw new TypeError(`The default export of ${moduleUrl} is not a function`);
}
put(dir, `result-${rank}`, await main(rank, ...args));
