// Runs the service under the launcher, and checks its answers against brute force.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { seeded } from "rankwise-test-utils/random";
import { expect, onTestFinished } from "vitest";
import { LAUNCHER } from "../../test/node.js";
import { DIMENSIONS, loadShard, VECTORS } from "../vectors.ts";

const { values } = loadShard(0, VECTORS);

function bruteForce({ vector, k = 10 }) {
  const distances = new Float64Array(VECTORS).map((_, id) =>
    Math.sqrt(vector.reduce((sum, x, i) => sum + (values[id * DIMENSIONS + i] - x) ** 2, 0)),
  );
  let id = -1;
  return Array.from(distances.toSorted().subarray(0, k), (distance) => {
    id = distances.indexOf(distance, distances[id] === distance ? id + 1 : 0);
    return { id, distance };
  });
}

const random = seeded(1);
const point = () => Array.from({ length: DIMENSIONS }, () => random.below(1000) / 1000);
const QUERIES = [
  ...[1, 3, undefined, 100].map((k) => ({ vector: point(), k })),
  // So far away that all distances are equal.
  { vector: Array(DIMENSIONS).fill(1e30), k: 5 },
];
export const RIGHT_ANSWERS = QUERIES.map((query) => ({ status: 200, matches: bruteForce(query) }));

export function launch(ranks, port = 0) {
  const main = fileURLToPath(new URL("../main.ts", import.meta.url));
  const flags = [`--nproc-per-node=${ranks}`, "--on-failure=continue"];
  const launcher = spawn(process.execPath, [LAUNCHER, "run", ...flags, main, `--port=${port}`]);
  onTestFinished(() => void launcher.kill("SIGKILL"));

  let output = "";
  const progress = new EventEmitter();
  for (const stream of [launcher.stdout, launcher.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
      progress.emit("output");
    });
  }
  const ended = once(launcher, "close").then(([code]) => ({ code, output }));

  /** Waits for output that matches, and gives the pattern's first group. */
  async function printed(pattern) {
    while (!pattern.test(output)) {
      const end = await Promise.race([once(progress, "output").then(() => null), ended]);
      if (end) expect(output).toMatch(pattern);
    }
    return pattern.exec(output)[1];
  }

  async function signal(rank, name) {
    process.kill(Number(await printed(new RegExp(`\\[rank ${rank}\\] pid (\\d+) `))), name);
  }

  /** Resolves once the request is sent. */
  async function send(body, path = "/search") {
    const url = await printed(/listening on (\S+)\n/);
    const sent = request(url + path, { method: "POST", agent: false }).end(body);
    const answer = once(sent, "response").then(async ([response]) => ({
      status: response.statusCode,
      ...(await json(response)),
    }));
    await once(sent, "finish");
    return { answer };
  }

  const post = async (body, path) => (await send(body, path)).answer;
  const askAll = () => Promise.all(QUERIES.map((query) => post(JSON.stringify(query))));

  /** Freezes a worker, and resolves once rank 0 has queries that wait for it. */
  async function askAllWhileFrozen(rank) {
    // A rank that froze while the others were starting would hold them up.
    await askAll();
    await signal(rank, "SIGSTOP");
    const sent = await Promise.all(QUERIES.map((query) => send(JSON.stringify(query))));
    // Rank 0 answers this by itself, after it has read the earlier requests.
    await post("{}");
    return { answers: Promise.all(sent.map(({ answer }) => answer)) };
  }

  return { launcher, ended, printed, signal, post, askAll, askAllWhileFrozen };
}
