// Preloaded into Node workers. It is CommonJS so as to load the rest at once, and only when needed.
import fs = require("node:fs");
import threads = require("node:worker_threads");
import blocking = require("./blocking-output.cjs");

const crash = () => require("./crash.cjs") as typeof import("./crash.cjs");
const stack = () => require("./stack.cjs") as typeof import("./stack.cjs");

function recordUncaughtErrors(): void {
  // Read now, since the program may change its variables.
  const errorFile = process.env["TORCHELASTIC_ERROR_FILE"]!;
  process.on("uncaughtExceptionMonitor", (error) => {
    try {
      crash().record(error, errorFile);
    } catch {
      // Throwing here would hide the error. Node prints it, and the launcher quotes stderr.
    }
  });
}

if (threads.isMainThread) {
  blocking.makeOutputBlocking();
  // The processes that a worker forks inherit its options, and are not workers.
  const ownCount = process.execArgv.indexOf(`--require=${__filename}`) + 1;
  // After a pipe's stat without `bigint`, Node's module loader fails to resolve the next symlink.
  const pipes = [1, 2].map((fd) => fs.fstatSync(fd, { bigint: true }).ino);
  const ownOptions = process.execArgv.splice(0, ownCount, blocking.optionFor(pipes));

  recordUncaughtErrors();

  const scratchDir = process.env["RANKWISE_SCRATCH_DIR"];
  const address = ownOptions.find((option) => option.startsWith("--inspect-port="))?.split("=")[1];
  if (address) {
    process.on("internalMessage", function onInspectorOpened({ cmd }: { cmd?: string }) {
      if (cmd === "NODE_DEBUG_ENABLED")
        stack().onInspectorOpened(scratchDir!, address, onInspectorOpened);
    });
    if (process.listenerCount("SIGUSR1") > 0) stack().decline(scratchDir!);
    process.on("newListener", (event) => {
      if (event === "SIGUSR1") stack().decline(scratchDir!);
    });
  }
}

export = { recordUncaughtErrors };
