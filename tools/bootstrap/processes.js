// Runs child processes: set-up steps quietly, and the user's command as if it had been run directly.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";

const ANNOUNCE_AFTER_MS = 2000;
const FORWARDED = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];
const FROM_KEYBOARD = ["SIGINT", "SIGQUIT"];

/** Ends the bootstrap with a message and no stack. */
export class Failure extends Error {
  constructor(message, status = 1) {
    super(message);
    this.status = status;
  }
}

/** Passes signals on to `child` until it ends, and gives its exit status as a shell would. */
async function supervise(child) {
  // A terminal sends its signals to the child too, and a second Ctrl-C often means "do not clean up".
  const inTerminal = [0, 1, 2].some((descriptor) => isatty(descriptor));
  const forward = (signal) => {
    if (!(inTerminal && FROM_KEYBOARD.includes(signal))) child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    const [code, signal] = await once(child, "close");
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    throw new Failure(`Cannot run ${child.spawnfile}: ${error.message}`, 127);
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}

export const runAttached = ([program, ...args], env) =>
  supervise(spawn(program, args, { env, stdio: "inherit" }));

/** Gives the step's stdout. It says what it is `doing` only if slow, and shows output only on failure. */
export async function step(doing, [program, ...args], options) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  let stdout = "";
  let everything = "";
  child.stdout?.setEncoding("utf8").on("data", (text) => {
    stdout += text;
    everything += text;
  });
  child.stderr?.setEncoding("utf8").on("data", (text) => (everything += text));
  const announcement = setTimeout(() => console.error(`${doing}...`), ANNOUNCE_AFTER_MS);
  const status = await supervise(child).finally(() => clearTimeout(announcement));
  if (status !== 0 || child.killed) {
    throw new Failure(`${everything}\n${doing} failed.`, status || 1);
  }
  return stdout;
}
