// Runs child processes: set-up steps quietly, and the user's command as if it had been run directly.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { isatty } from "node:tty";

/** @typedef {{ cwd?: string, env: NodeJS.ProcessEnv }} Options */

const ANNOUNCE_AFTER_MS = 3000;
const FORWARDED = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];
const FROM_KEYBOARD = ["SIGINT", "SIGQUIT"];

/** Ends the program with a message and no stack. */
export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} [status]
   */
  constructor(message, status = 1) {
    super(message);
    this.status = status;
  }
}

/**
 * Sets this process's exit status from a program's result, or from its Failure.
 * @type {(status: Promise<number>) => Promise<void>}
 */
export async function exitWith(status) {
  try {
    process.exitCode = await status;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(error.message);
    process.exitCode = error.status;
  }
}

/**
 * Passes signals on to `child` until it ends, and gives its exit status as a shell would.
 * @type {(child: import("node:child_process").ChildProcess) => Promise<number>}
 */
function supervise(child) {
  // A terminal sends its signals to the child too, and a second Ctrl-C often means "do not clean up".
  const inTerminal = [0, 1, 2].some((descriptor) => isatty(descriptor));
  /** @type {NodeJS.SignalsListener} */
  const forward = (signal) => {
    if (!(inTerminal && FROM_KEYBOARD.includes(signal))) child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  return new Promise((resolve, reject) => {
    child.on("close", (code, signal) => resolve(signal ? 128 + constants.signals[signal] : code));
    child.on("error", ({ message }) => {
      reject(new Failure(`Cannot run ${child.spawnfile}: ${message}`, 127));
    });
  }).finally(() => {
    for (const signal of FORWARDED) process.off(signal, forward);
  });
}

/** @type {(command: string[], options: Options) => Promise<number>} */
export const runAttached = ([program = "", ...args], options) =>
  supervise(spawn(program, args, { ...options, stdio: "inherit" }));

/**
 * Says what it is `doing` only if slow, and shows the output only on failure.
 * @type {(doing: string, command: string[], options: Options) => Promise<void>}
 */
export async function step(doing, [program = "", ...args], options) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => (output += text));
  }
  const announcement = setTimeout(() => console.error(`${doing}...`), ANNOUNCE_AFTER_MS);
  const status = await supervise(child).finally(() => clearTimeout(announcement));
  if (status !== 0 || child.killed) throw new Failure(`${output}\n${doing} failed.`, status || 1);
}
