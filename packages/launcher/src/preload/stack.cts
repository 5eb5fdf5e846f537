// Tells the launcher where a stuck worker is.
//
// Listeners of signals wait for the event loop, which a busy worker never reaches. But on SIGUSR1, Node
// interrupts whatever JavaScript is running to open its inspector, and announces that on top of the
// interrupted stack. The launcher has pointed the inspector at a broadcast address, to which no TCP
// connection can be made, and it is closed again at once.
import fs = require("node:fs");
import inspector = require("node:inspector");
import awaits = require("./awaits.cjs");
import frames = require("./frames.cjs");
import type { StackReply } from "./formats.js" with { "resolution-mode": "import" };

const MAX_FRAMES = 20;
const NODES_DEFAULT_PORT = 9229;

let hasReplied = false;

const fileIn = (scratchDir: string, extension: string): string =>
  `${scratchDir}/stack-${process.pid}.${extension}`;

function reply(scratchDir: string, answer: StackReply): void {
  try {
    fs.writeFileSync(fileIn(scratchDir, "json"), JSON.stringify(answer));
  } catch {
    // The launcher's report goes without a stack.
  }
}

/** Replies in advance, so that the launcher sends no SIGUSR1 to a program that has a use for it. */
function decline(scratchDir: string): void {
  reply(scratchDir, { state: "and has no stack to show because it listens to SIGUSR1", stack: "" });
}

/**
 * @param address The launcher's `--inspect-port`.
 * @param listener The function that Node called, under which the interrupted stack begins.
 */
function onInspectorOpened(
  scratchDir: string,
  address: string,
  listener: (message: never) => void,
): void {
  if (!fs.existsSync(fileIn(scratchDir, "request"))) return openForUser(address);
  inspector.close();
  if (hasReplied) return;
  hasReplied = true;

  const interrupted = { stack: "" };
  Error.stackTraceLimit = MAX_FRAMES;
  Error.captureStackTrace(interrupted, listener);
  const stack = frames.programFrames(interrupted.stack);
  if (stack) return reply(scratchDir, { state: "running or blocked here:", stack });
  setImmediate(() => void describeIdle().then((answer) => reply(scratchDir, answer)));
}

async function describeIdle(): Promise<StackReply> {
  const stacks = await awaits.pendingAwaits();
  if (stacks.length > 0) return { state: "idle in an await:", stack: stacks.join("\n  and\n") };
  return { state: "idle: if it is in an await, nothing is left that could settle it", stack: "" };
}

/** Does what Node would have done, without the launcher's options, for a user who wants to debug. */
function openForUser(address: string): void {
  const url = new URL(inspector.url()!);
  const launchers = new URL(`ws://${address}`);
  if (url.hostname !== launchers.hostname)
    return void fs.writeSync(2, `Debugger listening on ${url.href}\n`);
  inspector.close();
  inspector.open(url.port === launchers.port ? NODES_DEFAULT_PORT : Number(url.port), "127.0.0.1");
}

export = { decline, onInspectorOpened };
