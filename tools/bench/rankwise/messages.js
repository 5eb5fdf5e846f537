// Small objects from one process to another as fast as they go: through `messages()`, and through
// the channel of `child_process.fork` with advanced serialization.
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

/** @import { ProcessGroup } from "@rankwise/core" */
/** @typedef {{ id: number, kind: string, key: string, weight: number }} Task */
/** @typedef {{ count: number, burst: number }} Order `burst` sends are made between two waits. */
/** @typedef {{ listener: number, fork: number }} Rates Objects a second. */

const FILE = fileURLToPath(import.meta.url);
/** The channel's best is not known beforehand, so the quickest of these counts. */
const BURSTS = [1, 64, Infinity];

/** @type {(id: number) => Task} */
const taskOf = (id) => ({ id, kind: "lookup", key: "user:1234", weight: 0.5 });

/** @type {(task: Task, id: number) => void} */
function check(task, id) {
  if (task.id !== id) throw new Error(`message ${id} arrived as ${JSON.stringify(task)}`);
}

/** @type {(count: number, run: () => Promise<unknown>) => Promise<number>} */
async function rateOf(count, run) {
  const start = performance.now();
  await run();
  return (1000 * count) / (performance.now() - start);
}

/** @type {(world: ProcessGroup, count: number) => Promise<void>} */
async function throughListener(world, count) {
  let id = 0;
  if (world.rank === 1) while (id < count) await world.sendObject(taskOf(id++), 0);
  else {
    for await (const { value } of world.messages()) {
      check(/** @type {Task} */ (value), id++);
      if (id === count) break;
    }
  }
}

/** @type {(child: import("node:child_process").ChildProcess, order: Order) => Promise<void>} */
const throughChannel = (child, order) =>
  new Promise((resolve) => {
    let id = 0;
    child.removeAllListeners("message").on("message", (task) => {
      check(/** @type {Task} */ (task), id++);
      if (id === order.count) resolve();
    });
    child.send(order);
  });

/**
 * Rank 1 sends to rank 0, and sleeps while rank 0's child does. Gives each round's rates on rank 0.
 * @type {(world: ProcessGroup, count: number, rounds: number) => Promise<Rates[]>}
 */
export async function compareWithFork(world, count, rounds) {
  const child = world.rank === 0 ? fork(FILE, { serialization: "advanced" }) : undefined;
  const all = [];
  for (let round = 0; round <= rounds; round++) {
    await world.barrier();
    const rates = { listener: await rateOf(count, () => throughListener(world, count)), fork: 0 };
    for (const burst of BURSTS) {
      const rate = child && (await rateOf(count, () => throughChannel(child, { count, burst })));
      rates.fork = Math.max(rates.fork, rate ?? 0);
    }
    all.push(rates);
  }
  child?.disconnect();
  if (child) await once(child, "exit");
  // The first round warms up.
  return all.slice(1);
}

/** @type {(order: Order) => Promise<void>} */
async function sendToParent({ count, burst }) {
  for (let id = 0; id < count; id++) {
    if ((id + 1) % burst > 0) process.send?.(taskOf(id));
    else await new Promise((resolve) => process.send?.(taskOf(id), resolve));
  }
}

if (process.argv[1] === FILE)
  process.on("message", (order) => void sendToParent(/** @type {Order} */ (order)));
