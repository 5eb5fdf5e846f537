// Many simulated processes in one real one, each running the unchanged TypeScript packages.
//
// One task of one process runs at a time, and its microtasks run before the next. So timers, the clock
// and the process's identity, which this module replaces, all belong to the `current` process.
import crypto from "node:crypto";
import { createRequire, syncBuiltinESMExports } from "node:module";
import os from "node:os";
import timers from "node:timers/promises";
import { seeded } from "rankwise-test-utils/random";

/** addon.cc. */
export const simulator = createRequire(import.meta.url)(process.env.SIMULATION_ADDON);

const { setImmediate: afterMicrotasks } = globalThis;
const isTracing = process.env.TRACE !== undefined;

/** Tasks, the next one last. Nearly all are due soon, so insertion is quick. */
let agenda = [];
let random;
export let now = 0;
export let current;

export function trace(text) {
  if (isTracing) simulator.trace(text);
}

class Task {
  constructor(owner, callback, period) {
    this.owner = owner;
    this.callback = callback;
    this.period = period;
  }

  after(delayMs) {
    this.time = now + delayMs;
    let index = agenda.length;
    for (; index > 0 && agenda[index - 1].time <= this.time; index--)
      agenda[index] = agenda[index - 1];
    agenda[index] = this;
    return this;
  }

  cancel() {
    const index = agenda.lastIndexOf(this);
    if (index >= 0) agenda.splice(index, 1);
    this.callback = undefined;
  }

  unref() {
    return this;
  }
}

const processes = [];

export class SimulatedProcess {
  hasEnded = false;
  /** Each one's state for a module that keeps any: see hooks.js. */
  modules = new Map();
  /** Called when an engine has events. */
  onNotified = () => {};
  #pauses = 0;
  #isBlocked = false;
  #overdue = [];

  constructor(host) {
    this.id = simulator.spawn(host);
    this.host = host;
    this.name = `p${this.id}`;
    this.env = { RANKWISE_HOST_ID: `h${host}` };
    processes[this.id] = this;
  }

  get isPaused() {
    return this.#pauses > 0;
  }

  post(callback, delayMs = 0) {
    return new Task(this, callback).after(delayMs);
  }

  pause() {
    this.#pauses++;
    simulator.freeze(this.id);
  }

  resume() {
    if (--this.#pauses > 0 || this.hasEnded) return;
    simulator.thaw(this.id);
    this.#catchUp();
  }

  kill() {
    this.hasEnded = true;
    simulator.freeze(this.id);
    simulator.closeSockets(this.id);
  }

  /** Its JavaScript waits while an engine stops, as it does in the real call. */
  block() {
    this.#isBlocked = true;
  }

  notify() {
    if (this.#isBlocked && !simulator.isStopping(this.id)) {
      this.#isBlocked = false;
      this.#catchUp();
    }
    this.post(this.onNotified);
  }

  /** Makes it the current process. */
  enter() {
    current = this; // oxlint-disable-line typescript/no-this-alias
    process.env = this.env;
    simulator.enter(this.id);
  }

  run(task) {
    if (this.hasEnded || !task.callback) return;
    if (this.isPaused || this.#isBlocked) return void this.#overdue.push(task);
    this.enter();
    if (task.period) task.after(task.period);
    task.callback();
  }

  #catchUp() {
    for (const task of this.#overdue.splice(0)) task.after(0);
  }
}

export function begin(seed, longestDelayMs) {
  simulator.begin(seed, longestDelayMs);
  random = seeded(~seed);
  agenda = [];
  processes.length = now = 0;
}

/** Gives whether the condition came to hold by the deadline. */
export function runUntil(holds, deadline) {
  return new Promise((resolve) => {
    (function step() {
      if (holds() || now >= deadline) return resolve(holds());
      afterMicrotasks(step);
      const notified = simulator.advance(Math.min(agenda.at(-1)?.time ?? Infinity, deadline));
      now = Math.max(now, simulator.now());
      if (notified >= 0) processes[notified].notify();
      else now = Math.max(now, Math.min(agenda.at(-1)?.time ?? Infinity, deadline));
      if (!(agenda.at(-1)?.time <= now)) return;
      const task = agenda.pop();
      task.owner.run(task);
    })();
  });
}

export function sleep(delayMs, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const onAbort = () => {
      timer.cancel();
      reject(signal.reason);
    };
    const timer = current.post(() => {
      signal?.removeEventListener("abort", onAbort);
      resolve(value);
    }, delayMs);
    signal?.addEventListener("abort", onAbort, { once: true });
  });
}

const cancel = (task) => task?.cancel();
Object.assign(globalThis, {
  setTimeout: (callback, delayMs) => current.post(callback, Math.max(delayMs, 1)),
  setInterval: (callback, periodMs) => new Task(current, callback, periodMs).after(periodMs),
  setImmediate: (callback) => current.post(callback, 0.01),
  clearTimeout: cancel,
  clearInterval: cancel,
  clearImmediate: cancel,
  [Symbol.for("current process")]: () => current,
});
timers.setTimeout = sleep;
performance.now = Date.now = () => now;
process.cpuUsage = () => ({ user: 0, system: 0 });
Math.random = () => random.below(2 ** 32) / 2 ** 32;
crypto.randomBytes = (length) => Buffer.from(Array.from({ length }, () => random.below(256)));
os.hostname = () => `h${current.host}`;
Object.defineProperty(process, "pid", { get: () => current?.id });
console.error = (text) => trace(`${current.name} warns: ${text}`);
syncBuiltinESMExports();
