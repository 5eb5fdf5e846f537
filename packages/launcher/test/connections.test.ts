// How real groups start and end, and whom their ports let in.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { runRanks, startRanks } from "@rankwise/core/testing";
import { freePort } from "rankwise-test-utils/ports";
import { expect, onTestFinished, test } from "vitest";
import { fixture } from "./harness.js";

const RANKS = fixture("connecting.js");
const TOKEN = "a token that never travels";

const rank0Hosts = async () => ({
  TORCHELASTIC_USE_AGENT_STORE: undefined,
  MASTER_PORT: `${await freePort()}`,
});

async function start(name, size, env) {
  const job = await startRanks<any>(RANKS, { name, size, env });
  onTestFinished(() => job.stop());
  return job;
}

/** A job whose ranks have joined and wait to work. Each publishes the port that `portFor` gives. */
async function listeningJob(size, portFor = async ({ port }) => port) {
  const job = await start("listening", size, { RANKWISE_TOKEN: TOKEN });
  const endpoints = await Promise.all(job.ranks.map((rank) => rank.heard<any>("listening")));
  for (const [index, rank] of job.ranks.entries())
    rank.tell("port", await portFor(endpoints[index]));
  await Promise.all(job.ranks.map((rank) => rank.heard("joined")));
  const finish = async () => {
    for (const rank of job.ranks) rank.tell("work");
    return job.results();
  };
  return { endpoints, finish };
}

/** Sends `bytes` without ending the connection, and gives what came back when the other side does. */
function answerTo(endpoint, bytes) {
  const chunks: Buffer[] = [];
  const socket = connect(endpoint).on("error", () => {});
  onTestFinished(() => void socket.destroy());
  socket.on("data", (chunk) => chunks.push(chunk)).write(bytes);
  return new Promise<Buffer>((resolve) => socket.on("close", () => resolve(Buffer.concat(chunks))));
}

/** Relays to `endpoint`, and adds each connection's traffic to `log`. Gives its own port. */
async function recordingRelay(endpoint, log) {
  const server = createServer({ allowHalfOpen: true }, (dialer) => {
    const acceptor = connect({ ...endpoint, allowHalfOpen: true });
    const traffic = { endpoint, sent: [] as Buffer[], answered: [] as Buffer[] };
    log.push(traffic);
    dialer.on("data", (chunk) => traffic.sent.push(chunk)).on("error", () => acceptor.destroy());
    acceptor
      .on("data", (chunk) => traffic.answered.push(chunk))
      .on("error", () => dialer.destroy());
    dialer.pipe(acceptor).pipe(dialer);
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, endpoint.host), "listening");
  return (server.address() as any).port;
}

test.each([
  ["the launcher's store", async () => ({})],
  ["a store of rank 0", rank0Hosts],
])("20 rounds of init and close on %s are right, and leak nothing", async (_, env) => {
  const results = await runRanks<any>(RANKS, {
    name: "rounds",
    size: 3,
    args: 20,
    env: await env(),
  });
  for (const rounds of results) {
    expect(rounds.map(({ ranks }) => ranks)).toEqual(Array(20).fill([0, 1, 2]));
    // Sockets and threads end a moment after they are let go, so compare the least of some rounds.
    for (const what of Object.keys(rounds[0].held)) {
      const counts = rounds.map(({ held }) => held[what]);
      expect(Math.min(...counts.slice(-5)), `${what}: ${counts.join()}`).toBeLessThanOrEqual(
        Math.max(...counts.slice(0, 5)),
      );
    }
  }
});

test("rank 0, which hosts the store, is done and gone before a slow rank 3 makes a call", async () => {
  const job = await start("straggler", 4, await rank0Hosts());
  await job.ranks[0].outcome;
  job.ranks[3].tell("rank 0 is gone");
  expect(await job.results()).toEqual([42, 0, 0, 42]);
});

test("junk at a rank's port is hung up on, silence is borne, and the job goes on", async () => {
  const { endpoints, finish } = await listeningJob(4);
  const junk = ["GET / HTTP/1.1\r\n\r\n", "\0", Buffer.alloc(1 << 20, 0xff), "rankwise".repeat(20)];
  for (const endpoint of endpoints) {
    expect(endpoint.host).toBe("127.0.0.1");
    for (const bytes of junk) expect(await answerTo(endpoint, bytes)).toHaveLength(0);
    void answerTo(endpoint, "rank");
  }
  expect((await finish()).map(({ ranks }) => ranks)).toEqual(Array(4).fill([0, 1, 2, 3]));
});

test("data connections carry neither token nor key, and a recording of one opens no other", async () => {
  const [CHALLENGE_BYTES, log] = [24, [] as any[]];
  const { finish } = await listeningJob(2, (endpoint) => recordingRelay(endpoint, log));
  const opened = log.filter(({ answered }) => Buffer.concat(answered).length > CHALLENGE_BYTES);
  expect(opened.length).toBeGreaterThanOrEqual(2);
  for (const { endpoint, sent } of opened)
    expect(await answerTo(endpoint, Buffer.concat(sent))).toHaveLength(CHALLENGE_BYTES);

  const [{ ranks, secret }] = await finish();
  expect(ranks).toEqual([0, 1]);
  const wire = Buffer.concat(log.flatMap(({ sent, answered }) => [...sent, ...answered]));
  for (const hidden of [TOKEN, secret]) expect(wire.includes(hidden)).toBe(false);
});

test("a rank without the job's key gets no data connection", async () => {
  const results = await runRanks<any>(RANKS, { name: "wrongKey", size: 2 });
  const message = expect.stringContaining("could not connect to the other ranks");
  expect(results).toEqual(Array(2).fill({ code: "ERR_DIST_RENDEZVOUS", message }));
});
