// The process that runs a step. It leads a process group, so that one signal reaches all its ranks.
import { fork } from "node:child_process";
import { on } from "node:events";
import { setTimeout } from "node:timers/promises";
import { defined } from "../../narrow.js";

/** @import { ChildProcess } from "node:child_process" */
/** @import { Result } from "./report.js" */
/** @import { Step } from "./steps.js" */
/**
 * @typedef {object} Message One for each case, and then an empty one. An error is the last.
 * @property {Result[]} [results]
 * @property {string} [error]
 */

const STEP_MAIN = new URL("step-main.js", import.meta.url);
/** How long a hung step has to pass on its ranks' output, once they have been ended. */
const LAST_WORDS_MS = 2000;

/** @type {<T>(ms: number, promise: Promise<T>) => Promise<T | undefined>} */
const within = (ms, promise) => Promise.race([promise, setTimeout(ms, undefined, { ref: false })]);

export class StepProcess {
  /** @type {ChildProcess} */
  #child;
  /** @type {AsyncIterator<Message[], undefined>} */
  #messages;

  /** @param {Step} step */
  constructor(step) {
    this.#child = fork(STEP_MAIN, { detached: true, stdio: ["ignore", 2, 2, "ipc"] });
    this.#messages = on(this.#child, "message", { close: ["disconnect"] });
    this.#child.send(step, () => {});
  }

  /**
   * The next message. If none comes in time, it ends the ranks and gives an error.
   * @param {number} limitMs
   * @returns {Promise<Message>}
   */
  async next(limitMs) {
    const coming = this.#messages
      .next()
      .then(({ value }) => value?.[0] ?? { error: "the step's own process died" });
    const message = await within(limitMs, coming);
    if (message) return message;

    this.#signal("SIGTERM");
    const { error = "", results = [] } = (await within(LAST_WORDS_MS, coming)) ?? {};
    const headline = `it did not end in ${(limitMs / 1000).toFixed(1)} s, so its ranks were ended`;
    const lastWords = [error, ...results.flatMap(({ faults }) => faults)];
    return { error: [headline, ...lastWords.filter(Boolean)].join("\n") };
  }

  /** It does not wait: a process that is stuck in the driver can outlast SIGKILL. */
  kill() {
    this.#signal("SIGKILL");
    if (this.#child.connected) this.#child.disconnect();
    this.#child.unref();
  }

  /** @param {NodeJS.Signals} signal */
  #signal(signal) {
    try {
      process.kill(-defined(this.#child.pid), signal);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ESRCH") throw error;
    }
  }
}
