// Runs a command in which Node can import "@tensorflow/tfjs-node".
//
//   node test-utils/outside/tfjs-node/run.js <program> [argument...]
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { tfjsNodeEnv } from "./env.js";

const [program, ...args] = process.argv.slice(2);
if (!program) {
  console.error("Usage: node test-utils/outside/tfjs-node/run.js <program> [argument...]");
  process.exit(2);
}

const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...tfjsNodeEnv() } });
// A terminal sends its interrupt to the child too, and a second one would cut its clean-up short.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => child.kill("SIGTERM"));
child.on("exit", (code, signal) => {
  process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
});
