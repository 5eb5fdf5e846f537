// Runs one of scenarios.cc's functions.
import { execFile } from "node:child_process";
import { buildProgram } from "../../nccl-doubles/index.js";

/** Gives its exit code and what it printed. */
export async function runScenario(name, env) {
  const program = await buildProgram(new URL("scenarios.cc", import.meta.url));
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, timeout: 60_000 };
    execFile(program, [name], options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
