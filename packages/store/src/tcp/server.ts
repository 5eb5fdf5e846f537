// The entry point of the server's thread: accepts connections until its owner says to stop.
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { parentPort, workerData } from "node:worker_threads";
import { Deadline } from "../runtime/deadline.js";
import { Table } from "../table.js";
import { handshakeAsServer } from "./handshake.js";
import type { ServerOptions, ServerReport } from "./server-thread.js";
import { Session } from "./session.js";
import { Waits } from "./waits.js";
import { openChannel, SOCKET_OPTIONS } from "./wire.js";

const HANDSHAKE_MS = 60_000;
/** How long a client that does not read its last replies may hold a closing connection. */
const FLUSH_MS = 1000;
/** The kernel caps the backlog at its own limit. Node's default drops connections from a large job. */
const BACKLOG = 65_535;

const { host, port, token } = workerData as ServerOptions;
const owner = parentPort!;
const table = new Table();
const waits = new Waits(table);
const sockets = new Set<Socket>();

async function serve(socket: Socket): Promise<void> {
  const channel = openChannel(socket);
  const session = new Session(channel, table, waits);
  const handshakeTimer = new Deadline(HANDSHAKE_MS, () => socket.destroy());
  sockets.add(socket);
  socket.on("close", () => session.stopWaiting());
  try {
    await handshakeAsServer(channel, token);
    handshakeTimer.cancel();
    for (;;) {
      await session.serveRequest();
      if (socket.writableNeedDrain) await once(socket, "drain");
    }
  } catch {
    handshakeTimer.cancel();
    session.stopWaiting();
    disconnect(socket);
  }
}

function disconnect(socket: Socket): void {
  socket.destroySoon();
  setTimeout(() => socket.destroy(), FLUSH_MS).unref();
}

async function shutDown(): Promise<void> {
  server.close();
  await waits.reservationsEnded();
  for (const socket of sockets) disconnect(socket);
}

const server = createServer({ ...SOCKET_OPTIONS, allowHalfOpen: true }, (socket) => {
  socket.on("close", () => sockets.delete(socket));
  void serve(socket);
});
const report = (message: ServerReport) => owner.postMessage(message);

// After listening has begun, an error is one failed accept, and that client tries again.
server.on("error", (error) => {
  // Cloning an error drops its code and the like, so those travel beside it.
  if (!server.listening) report({ error, details: Object.fromEntries(Object.entries(error)) });
});
server.listen({ host, port, backlog: BACKLOG }, () => {
  report({ address: server.address() as AddressInfo });
  owner.once("message", () => void shutDown());
});
