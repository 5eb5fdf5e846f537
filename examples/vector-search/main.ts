// A nearest-neighbor search service. Each rank holds a shard of the vectors, and rank 0 also serves
// HTTP. Kill any other rank with `kill -9`, and the rest take over its vectors and lose no request.
//
//   npx rankwise run --nproc-per-node 4 --on-failure continue examples/vector-search/main.ts [--port 8080]
//   curl http://127.0.0.1:8080/search --data '{ "vector": [1, 0, 1, 0, 1, 0, 1, 0], "k": 3 }'
import { once } from "node:events";
import { parseArgs } from "node:util";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { Cluster } from "./cluster.ts";
import { serve } from "./http.ts";
import { answerQueries, search, stopWorkers, watchWorkers } from "./protocol.ts";

const { port } = parseArgs({ options: { port: { type: "string", default: "8080" } } }).values;
if (!/^\d+$/.test(port) || Number(port) > 65_535) {
  throw new RangeError(`--port must be from 1 to 65535, or 0 for any free one, but is "${port}"`);
}

const world = await initProcessGroup({ backend: glooTcp() });

// The launcher passes a signal to every rank. Only rank 0 acts on it: the workers carry on,
// because the requests in flight still need them.
const stopping = new AbortController();
const stopped = once(stopping.signal, "abort");
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => stopping.abort());

const cluster = new Cluster(world);
if (world.rank === 0) {
  const server = await serve(Number(port), (query) => cluster.run((self) => search(self, query)));
  console.log(`listening on ${server.url}`);
  await cluster.run((self) => watchWorkers(self, stopping.signal));
  await stopped;
  console.log("stopping");
  await server.close();
  await cluster.run(stopWorkers);
} else {
  await cluster.run(answerQueries);
}
await cluster.close();
console.log("stopped");
