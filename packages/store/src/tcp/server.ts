// The server of a TcpStore: accepts connections until it is stopped.
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { Deadline } from "../runtime/deadline.js";
import { Table } from "../table.js";
import { handshakeAsServer } from "./handshake.js";
import { Session } from "./session.js";
import { Waits } from "./waits.js";
import { openChannel, SOCKET_OPTIONS } from "./wire.js";
import type { ServerOptions, StoreServer } from "./serving.js";

const HANDSHAKE_MS = 60_000;
/** How long a client that does not read its last replies may hold a closing connection. */
const FLUSH_MS = 1000;
/** The kernel caps the backlog at its own limit. Node's default drops connections from a large job. */
const BACKLOG = 65_535;

function disconnect(socket: Socket): void {
  socket.destroySoon();
  setTimeout(() => socket.destroy(), FLUSH_MS).unref();
}

/** Rejects with the system's error if the address cannot be listened on. */
export async function serve({ host, port, token }: ServerOptions): Promise<StoreServer> {
  const table = new Table();
  const waits = new Waits(table);
  const sockets = new Set<Socket>();

  async function serveClient(socket: Socket): Promise<void> {
    const channel = openChannel(socket);
    const session = new Session(channel, table, waits);
    const handshakeTimer = new Deadline(HANDSHAKE_MS, () => socket.destroy());
    sockets.add(socket);
    socket.on("close", () => {
      sockets.delete(socket);
      session.stopWaiting();
    });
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

  const server = createServer({ ...SOCKET_OPTIONS, allowHalfOpen: true });
  server.on("connection", (socket) => void serveClient(socket));
  await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
  // From here on an error is one failed accept, and that client tries again.
  server.on("error", () => {});
  const { address, port: boundPort } = server.address() as AddressInfo;
  return {
    address,
    port: boundPort,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      await waits.reservationsEnded();
      for (const socket of sockets) disconnect(socket);
      await closed;
    },
  };
}
