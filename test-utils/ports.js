// Finds ports for the servers that tests start.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/**
 * A free port below the range from which the system hands ports out, so that it stays free.
 * @returns {Promise<number>}
 */
export async function freePort() {
  const port = randomInt(10_000, 29_000);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch {
    return freePort();
  }
  await once(server.close(), "close");
  return port;
}
