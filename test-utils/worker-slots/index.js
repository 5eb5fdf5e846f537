// A job server, as make has: several vitest processes share one limit on the test files that run.
// With a limit each, they would overload the cores, or leave one idle behind a package's last file.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @import { Socket } from "node:net" */

export const WORKER_SLOTS = 2;

/**
 * Grants slots in the order asked, until `close`. `env` is for the vitest processes.
 * @returns {Promise<{ env: { TEST_SLOTS_SOCKET: string }, close: () => void }>}
 */
export async function serveWorkerSlots() {
  /**
   * The holders of the slots, and behind them those that wait.
   * @type {Socket[]}
   */
  const queue = [];
  const server = createServer((socket) => {
    if (queue.push(socket) <= WORKER_SLOTS) socket.write("+");
    // A worker that is killed may reset its connection, which frees its slot like any other end.
    socket.on("error", () => {}).unref();
    socket.on("close", () => {
      const place = queue.indexOf(socket);
      queue.splice(place, 1);
      if (place < WORKER_SLOTS) queue[WORKER_SLOTS - 1]?.write("+");
    });
  });
  const path = join(tmpdir(), `rankwise-slots-${randomUUID().slice(0, 8)}`);
  await once(server.listen(path), "listening");
  return { env: { TEST_SLOTS_SOCKET: path }, close: () => void server.close() };
}

/**
 * Waits for a slot, which is held until the socket that it gives is closed or this process ends.
 * @type {(path: string) => Promise<Socket>}
 */
export async function acquireSlot(path) {
  const socket = connect(path);
  await once(socket, "data");
  return socket.unref();
}
