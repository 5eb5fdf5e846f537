// Asks a stuck Node worker where it is. preload/stack.cts is the other side, and says how that works.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Deadline } from "@rankwise/store/runtime";
import type { Command } from "../job/config.js";
import type { StackReply } from "../preload/formats.js";
import type { ProcessTree } from "./process-tree.js";

/** Linux lets a socket listen on loopback's broadcast address, and lets nobody connect to it. */
const UNREACHABLE_HOST = "127.255.255.255";
/** Above Linux's ephemeral ports. Each worker has its own, since several may be asked at once. */
const FIRST_PORT = 61_000;

/** The options that Node needs for `askForStack`. */
export const stackOptions = (localRank: number): string[] => [
  `--inspect-port=${UNREACHABLE_HOST}:${FIRST_PORT + (localRank % 4096)}`,
  "--inspect-publish-uid=http",
];

/** Not if the user has plans of their own for the inspector. */
export const canGiveStack = ({ isNode, args }: Command): boolean =>
  isNode &&
  process.platform === "linux" &&
  !/--(inspect|debug-port|disable-sigusr1)/.test([process.env["NODE_OPTIONS"], ...args].join(" "));

const POLL_MS = 50;
/** A worker that has not replied by now may be waiting for a child, as in `execSync`. */
const CHILDREN_WAIT_MS = 1_000;
const REPLY_WAIT_MS = 5_000;

const NO_REPLY: StackReply = { state: "in a native call that never returned", stack: "" };

/** Ends the worker's children if it has to, so ask only one that is about to be stopped. */
export async function askForStack(
  tree: ProcessTree,
  scratchDir: string,
): Promise<StackReply | undefined> {
  const { head } = tree;
  const file = join(scratchDir, `stack-${head.pid}`);
  const [children, reply] = [new Deadline(CHILDREN_WAIT_MS), new Deadline(REPLY_WAIT_MS)];
  try {
    writeFileSync(`${file}.request`, "");
  } catch {
    // Without the request, the worker would take the signal for a user's, and open its inspector.
    return undefined;
  }
  for (;;) {
    const answer = readReply(`${file}.json`);
    if (answer || tree.hasExited) return answer;
    if (reply.passed) return NO_REPLY;
    // Repeated, because another job's worker may have held the port at that moment.
    head.kill("SIGUSR1");
    head.kill("SIGCONT");
    if (children.passed) tree.signalDescendants("SIGTERM");
    await sleep(POLL_MS);
  }
}

function readReply(path: string): StackReply | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8")) as StackReply;
  } catch {
    return undefined;
  }
}
