// One rank that counts what its calls cost. It prints one line of JSON.
import { readFileSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { TcpStore } from "@rankwise/store";
import { describeCall } from "../rankwise/calls.js";

const { rank, worldSize, host, port, cases } = JSON.parse(process.argv[2]);

const storeTraffic = { requests: 0, bytes: 0 };
const counted = (store) =>
  new Proxy(store, {
    get(_, name) {
      if (typeof store[name] !== "function") return store[name];
      return async (...args) => {
        storeTraffic.requests++;
        const answer = await store[name](...args);
        for (const part of [args, answer].flat(3)) storeTraffic.bytes += part?.length ?? 0;
        return answer;
      };
    },
  });

/** What this rank's host has sent to the others. */
function hostBytes() {
  const line = /eth0:(.*)/.exec(readFileSync("/proc/net/dev", "utf8"));
  return Number(line?.[1].trim().split(/\s+/)[8] ?? 0);
}

function sharedBytes() {
  const ranges = readFileSync("/proc/self/maps", "utf8").matchAll(/^(\w+)-(\w+) rw-s .*shm/gm);
  return [...ranges].reduce((sum, [, low, end]) => sum + parseInt(end, 16) - parseInt(low, 16), 0);
}

const store = await TcpStore[rank === 0 ? "listen" : "connect"]({ host, port });
const world = await initProcessGroup({
  backend: glooTcp(),
  store: counted(store),
  rank,
  worldSize,
  timeoutMs: 90_000,
});
const detail = (name) => Number(world.details["gloo-tcp"][name]);

/** Checks and counts one call, then times `timedCalls` more in a row. */
function measure({ op, bytes, timedCalls = 0 }) {
  const base = (i) => i % 1000;
  const x = new Float32Array(bytes / 4).map((_, i) => base(i) + rank);
  const { sync, expected } = describeCall(world, op, { x, y: x, base });
  const bytesBefore = hostBytes();
  world.barrierSync();
  const messagesBefore = detail("messagesSent");
  sync();
  const messages = detail("messagesSent") - messagesBefore;
  world.barrierSync();
  const sent = hostBytes() - bytesBefore;
  if (x.some((value, i) => value !== expected(i))) throw new Error(`${op} gave a wrong result`);

  world.barrierSync();
  const start = performance.now();
  for (let call = 0; call < timedCalls; call++) sync();
  return { messages, hostBytes: sent, ms: (performance.now() - start) / timedCalls };
}

const results = cases.map(measure);
const footprint = { peers: detail("peers"), sharedBytes: sharedBytes(), store: storeTraffic };
console.log(JSON.stringify({ results, ...footprint }));
await world.close();
await store.close();
