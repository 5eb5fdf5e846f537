// Preloaded into Node workers: records an uncaught error in the file and format that torchrun uses.
import { writeFileSync } from "node:fs";
import { inspect } from "node:util";
import { isMainThread } from "node:worker_threads";

const file = process.env["TORCHELASTIC_ERROR_FILE"];

// The processes that a worker forks inherit its options, and their errors are not the worker's.
const ownOption = process.execArgv.indexOf(`--import=${import.meta.url}`);
if (ownOption >= 0) process.execArgv.splice(ownOption, 1);

if (file && isMainThread) {
  process.on("uncaughtExceptionMonitor", (error) => {
    if (process.listenerCount("uncaughtException") > 0) return;
    try {
      writeFileSync(file, JSON.stringify({ message: { message: inspect(error) } }));
    } catch {
      // Throwing here would hide the error. The launcher falls back on the end of stderr.
    }
  });
}
