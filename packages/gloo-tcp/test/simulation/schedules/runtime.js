// Many simulated processes in one real one, each running the unchanged TypeScript packages.
//
// One task of one process runs at a time, and its microtasks run before the next. So timers, the clock
// and the process's identity, which this module replaces, all belong to the `current` process.
import crypto from "node:crypto";
import fs from "node:fs";
import { createRequire, syncBuiltinESMExports } from "node:module";
import os from "node:os";
import timers from "node:timers/promises";
import { seeded } from "rankwise-test-utils/random";
import "./abort-signal.js";

/** addon.cc. */
export const simulator = createRequire(import.meta.url)(process.env.SIMULATION_ADDON);

const { setImmediate: afterMicrotasks } = globalThis;
const { readFileSync } = fs;
/** Of the real event loop, each turn of which is a system call. */
const STEPS_PER_TURN = 32;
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
  #pausedAt = 0;
  #pausedMs = 0;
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

  /** The time that it has not been paused for. */
  get runningMs() {
    return now - this.#pausedMs;
  }

  post(callback, delayMs = 0) {
    return new Task(this, callback).after(delayMs);
  }

  pause() {
    if (this.#pauses++ === 0) this.#pausedAt = now;
    simulator.freeze(this.id);
  }

  resume() {
    if (--this.#pauses > 0 || this.hasEnded) return;
    this.#pausedMs += now - this.#pausedAt;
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
    current = processes[this.id];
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

/** Runs the engines until a task is due, and then that task. */
function step(deadline) {
  const due = Math.min(agenda.at(-1)?.time ?? Infinity, deadline);
  const notified = simulator.advance(due);
  now = Math.max(now, simulator.now(), notified < 0 ? due : 0);
  if (notified >= 0) processes[notified].notify();
  if (!(agenda.at(-1)?.time <= now)) return;
  const task = agenda.pop();
  task.owner.run(task);
}

/** Gives whether the condition came to hold by the deadline. */
export async function runUntil(holds, deadline) {
  const isOver = () => now >= deadline || holds();
  const stepUnlessOver = () => isOver() || step(deadline);
  while (!isOver()) {
    for (let count = 0; count < STEPS_PER_TURN; count++) afterMicrotasks(stepUnlessOver);
    await new Promise(afterMicrotasks);
  }
  return holds();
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

/** `grow()` looks there to see a newcomer end. */
function readProc(path) {
  const [, pid] = /^\/proc\/(\w+)\/stat$/.exec(path) ?? [];
  if (pid === undefined) return "";
  const { id, hasEnded } = pid === "self" ? current : processes[pid];
  return `${id} (node) ${hasEnded ? "Z" : "S"} 1`;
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
process.stderr.write = (text) => trace(`${current.name} warns: ${text.trimEnd()}`);
fs.readFileSync = (path, ...rest) =>
  String(path).startsWith("/proc/") ? readProc(path) : readFileSync(path, ...rest);
syncBuiltinESMExports();
