// The HTTP server: `POST /search` takes `{ vector, k }`, and answers `{ matches }` or `{ error }`.
import { once } from "node:events";
import { createServer } from "node:http";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { DIMENSIONS } from "./vectors.ts";
import type { Match, Query } from "./vectors.ts";

const MAX_BODY_BYTES = 16_384;
const MAX_K = 100;
/** How long `close()` waits for the requests in flight. */
const GRACE_MS = 20_000;

type Search = (query: Query) => Promise<Match[]>;

/** A body that is too long is read to its end and dropped, so that its client gets the answer. */
async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (bytes > MAX_BODY_BYTES) throw new RangeError(`the body is over ${MAX_BODY_BYTES} bytes`);
  return Buffer.concat(chunks).toString();
}

const isFloat32 = (x: unknown): x is number =>
  typeof x === "number" && Number.isFinite(Math.fround(x));

/** Checks everything here, because a query that crashed a worker would be repeated on the others. */
function parseQuery(body: string): Query {
  const { vector, k = 10 } = (JSON.parse(body) ?? {}) as Record<string, unknown>;
  if (!Array.isArray(vector) || vector.length !== DIMENSIONS || !vector.every(isFloat32)) {
    throw new TypeError(`vector must be an array of ${DIMENSIONS} numbers in float32's range`);
  }
  if (typeof k !== "number" || !Number.isInteger(k) || k < 1 || k > MAX_K) {
    throw new RangeError(`k must be a whole number from 1 to ${MAX_K}`);
  }
  return { vector, k };
}

async function answer(request: IncomingMessage, search: Search): Promise<[number, object]> {
  if (request.method !== "POST" || request.url !== "/search") {
    return [404, { error: "the only route is POST /search" }];
  }
  let query: Query | undefined;
  try {
    query = parseQuery(await readBody(request));
    return [200, { matches: await search(query) }];
  } catch (error) {
    return [query ? 500 : 400, { error: String(error) }];
  }
}

export async function serve(
  port: number,
  search: Search,
): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer((request, response) => {
    void answer(request, search).then(([status, body]) => {
      // A connection that is kept alive would hold up close().
      if (!server.listening) response.setHeader("connection", "close");
      response.writeHead(status, { "content-type": "application/json" });
      response.end(`${JSON.stringify(body)}\n`);
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      setTimeout(() => server.closeAllConnections(), GRACE_MS).unref();
      await once(server.close(), "close");
    },
  };
}
