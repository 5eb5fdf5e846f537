// The processes that play the ranks. They go on from round to round, so that a leak adds up and a
// round need not wait for Node to start. One that has ended is replaced.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const RANK_PROGRAM = [process.execPath, fileURLToPath(new URL("rank.js", import.meta.url))];

const running = new Set();
// A frozen rank would otherwise stay for ever.
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

export class Crew {
  #children = [];

  /** With a `network`, each rank runs on a host of its own there. */
  constructor(network) {
    this.network = network;
  }

  /** The rank's process. It emits what `rank.js` tells, by topic. */
  member(rank) {
    if (running.has(this.#children[rank])) return this.#children[rank];
    const [program, ...args] = this.network?.hosts[rank].command(RANK_PROGRAM) ?? RANK_PROGRAM;
    const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe", "ipc"] });
    running.add(child);
    child.on("close", () => running.delete(child));
    child.on("message", ([topic, value]) => child.emit(topic, value));
    child.stderr.setEncoding("utf8");
    return (this.#children[rank] = child);
  }

  async dismiss() {
    const left = this.#children.filter((child) => running.has(child));
    for (const child of left) child.kill("SIGKILL");
    await Promise.all(left.map((child) => once(child, "close")));
    await this.network?.close();
  }
}
