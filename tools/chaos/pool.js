// The ranks' processes. They are reused from round to round, so that a leak adds up and a round need
// not wait for Node to start. A process that has ended is replaced.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { defined } from "../narrow.js";

/** @import { ChildProcess } from "node:child_process" */
/** @import { CommandLine, Network } from "rankwise-test-utils/netns" */
/** @import { Topic } from "./messages.js" */

/** @type {CommandLine} */
const RANK_PROGRAM = [process.execPath, fileURLToPath(new URL("rank.js", import.meta.url))];

/** @type {Set<ChildProcess>} */
const running = new Set();
// A frozen rank would otherwise stay for ever.
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

export class RankPool {
  /** @type {ChildProcess[]} */
  #children = [];

  /** @param {Network} [network] If given, each rank runs on a host of its own there. */
  constructor(network) {
    this.network = network;
  }

  /**
   * The process emits each message of `rank.js` as an event, named by its topic.
   * @param {number} rank
   * @returns {ChildProcess}
   */
  processOf(rank) {
    const existing = this.#children[rank];
    if (existing && running.has(existing)) return existing;
    const host = this.network && defined(this.network.hosts[rank]);
    const [program, ...args] = host?.command(RANK_PROGRAM) ?? RANK_PROGRAM;
    const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe", "ipc"] });
    running.add(child);
    child.on("close", () => running.delete(child));
    child.on("message", (/** @type {[Topic, unknown]} */ [topic, value]) =>
      child.emit(topic, value),
    );
    defined(child.stderr).setEncoding("utf8");
    return (this.#children[rank] = child);
  }

  /** @returns {Promise<void>} */
  async close() {
    const left = this.#children.filter((child) => running.has(child));
    for (const child of left) child.kill("SIGKILL");
    await Promise.all(left.map((child) => once(child, "close")));
    await this.network?.close();
  }
}
