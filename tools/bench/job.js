// One implementation's ranks, which stay up for a scenario and sleep on a socket between commands.
//
// That lets the implementations take turns within milliseconds of each other, and keeps the method here,
// the same for all. A rank's arguments are the socket's path and the largest count that will come.
// Its input is random integers as float32, the same on every rank but for its rank being added.
//
// A command is a line, `VERB OP COUNT CALLS`, which every rank answers with a number:
//   check    makes one call on fresh input, and answers how many elements are wrong;
//   repeat   makes CALLS / 4 calls to warm up, a barrier, then CALLS more, and answers the seconds
//            that each of those took;
//   rewrite  does the same, but writes the input afresh before each call, which it does not time;
//   compute  does the same, but with 200 µs of arithmetic before each call, and 20 µs more for
//            each rank after the first, so that the ranks do not arrive together.
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { defined } from "../narrow.js";
import { IMPLEMENTATIONS, PEERS } from "./implementations.js";

/** @import { ChildProcess } from "node:child_process" */
/** @import { Socket } from "node:net" */
/** @import { Case } from "./cases.js" */
/** @import { Variant } from "./implementations.js" */
/** @import { Scenario } from "./plan.js" */
/** @typedef {"check" | "repeat" | "rewrite" | "compute"} Verb */
/** @typedef {{ socket: Socket, lines: AsyncIterator<string, undefined> }} Connection To one rank. */

const TIMEOUT_MS = 120_000;
const EXIT_TIMEOUT_MS = 10_000;

export class Job {
  #server = createServer();
  /** @type {Connection[]} */
  #ranks = [];
  #output = "";
  /** @type {ChildProcess | undefined} */
  #child;
  /** @type {Promise<unknown> | undefined} */
  #exit;
  #variant;

  /** @param {Variant} variant */
  constructor(variant) {
    this.id = variant.id;
    this.isPeer = PEERS.includes(variant.name);
    this.#variant = variant;
  }

  /**
   * @param {Scenario} scenario
   * @param {number} capacity
   * @param {string} folder
   * @returns {Promise<void>}
   */
  async start({ ranks, transport }, capacity, folder) {
    const { name, isBound } = this.#variant;
    const path = join(folder, `${this.id}.socket`);
    const launch = { ranks, transport, isBound, args: [path, `${capacity}`], folder };
    const { program, args, env } = IMPLEMENTATIONS[name].command(launch);
    await once(this.#server.listen(path), "listening");
    const child = spawn(program, args, { env: { ...process.env, ...env } });
    this.#child = child;
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => (this.#output += text));
    }
    this.#exit = once(child, "close");
    await this.#whileRunning(this.#accept(ranks));
  }

  /**
   * @param {Verb} verb
   * @param {Case} testCase
   * @param {number} calls
   * @returns {Promise<number>} The largest of the ranks' answers: the most wrong elements, or the
   *   slowest time.
   */
  async ask(verb, { op, count }, calls = 1) {
    for (const { socket } of this.#ranks) socket.write(`${verb} ${op} ${count} ${calls}\n`);
    // A rank that hangs up gives no answer, which leaves it to the job's exit to say why.
    /** @type {(rank: Connection) => Promise<string>} */
    const answer = async ({ lines }) => (await lines.next()).value ?? new Promise(() => {});
    const answers = await this.#whileRunning(Promise.all(this.#ranks.map(answer)));
    return Math.max(...answers.map(Number));
  }

  /** @returns {Promise<void>} */
  async stop() {
    this.#server.close();
    for (const { socket } of this.#ranks) socket.end();
    const timer = setTimeout(() => this.#child?.kill(), EXIT_TIMEOUT_MS);
    await this.#exit;
    clearTimeout(timer);
  }

  /**
   * @param {number} ranks
   * @returns {Promise<void>}
   */
  async #accept(ranks) {
    for await (const [socket] of on(this.#server, "connection")) {
      const reader = createInterface({ input: socket });
      reader.on("error", (/** @type {Error} */ error) => (this.#output += `${error.message}\n`));
      if (this.#ranks.push({ socket, lines: reader[Symbol.asyncIterator]() }) === ranks) return;
    }
  }

  /**
   * Rejects, with the job's output, if the job ends or hangs before `promise` settles.
   * @template T
   * @param {Promise<T>} promise
   * @returns {Promise<T>}
   */
  async #whileRunning(promise) {
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    const late = new Promise((resolve) => (timer = setTimeout(resolve, TIMEOUT_MS)));
    const stopped = Promise.race([
      defined(this.#exit).then(() => "ended"),
      late.then(() => "hangs"),
    ]);
    const failure = stopped.then((how) => {
      throw new Error(`${this.id} ${how}:\n${this.#output}`);
    });
    return Promise.race([promise, failure]).finally(() => clearTimeout(timer));
  }
}
