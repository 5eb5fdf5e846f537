// Picks a port for a server that has yet to start, in such a way that no other process gets it meanwhile.
import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";

/**
 * Leaves a closed connection on the port. While that lingers in TIME_WAIT, the kernel does not give
 * the port out as a free one, but lets a server that asks for it by number listen there.
 */
export async function reservePort(host: string): Promise<number> {
  const server = createServer((socket) => socket.destroy()).listen(0, host);
  try {
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    await once(connect(port, host).resume(), "end");
    return port;
  } finally {
    server.close();
  }
}
