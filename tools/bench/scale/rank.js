// One rank that counts what its calls cost. It prints one line of JSON.
import { readFileSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { TcpStore } from "@rankwise/store";
import { defined } from "../../narrow.js";
import { describeCall } from "../rankwise/calls.js";

/** @import { Store } from "@rankwise/store" */
/** @import { Op } from "../cases.js" */
/** @import { Elements } from "../rankwise/calls.js" */
/** @typedef {{ op: Op, bytes: number, timedCalls?: number }} Case */
/** @typedef {{ rank: number, worldSize: number, host: string, port: number, cases: Case[] }} Settings */
/**
 * @typedef {object} Cost Of one call.
 * @property {number} messages How many this rank sent.
 * @property {number} hostBytes What this rank's host sent.
 * @property {number} ms Only for a case with `timedCalls`.
 */
/**
 * @typedef {object} Report
 * @property {Cost[]} results By case.
 * @property {number} peers How many ranks this one is connected to.
 * @property {number} sharedBytes How much shared memory it has mapped.
 * @property {{ requests: number, bytes: number }} store Its traffic with the store.
 */

/** @type {Settings} */
const { rank, worldSize, host, port, cases } = JSON.parse(defined(process.argv[2]));

const storeTraffic = { requests: 0, bytes: 0 };

/** @type {(value: unknown) => number} */
const lengthOf = (value) =>
  typeof value === "string" || value instanceof Uint8Array ? value.length : 0;

/** @type {(store: Store) => Store} */
const counted = (store) =>
  new Proxy(store, {
    get(_, name) {
      /** @type {unknown} */
      const member = Reflect.get(store, name);
      if (typeof member !== "function") return member;
      return async (/** @type {unknown[]} */ ...args) => {
        storeTraffic.requests++;
        /** @type {unknown} */
        const answer = await member.apply(store, args);
        for (const part of [args, answer].flat(3)) storeTraffic.bytes += lengthOf(part);
        return answer;
      };
    },
  });

/**
 * What this rank's host has sent to the others.
 * @type {() => number}
 */
function hostBytes() {
  const line = /eth0:(.*)/.exec(readFileSync("/proc/net/dev", "utf8"));
  return Number(line?.[1]?.trim().split(/\s+/)[8] ?? 0);
}

/** @type {() => number} */
function sharedBytes() {
  const ranges = readFileSync("/proc/self/maps", "utf8").matchAll(/^(\w+)-(\w+) rw-s .*shm/gm);
  return [...ranges].reduce(
    (sum, [, low, end]) => sum + Number(`0x${end}`) - Number(`0x${low}`),
    0,
  );
}

const store = await TcpStore[rank === 0 ? "listen" : "connect"]({ host, port });
const world = await initProcessGroup({
  backend: glooTcp(),
  store: counted(store),
  rank,
  worldSize,
  timeoutMs: 90_000,
});
/** @type {(name: string) => number} */
const detail = (name) => Number(world.details["gloo-tcp"]?.[name]);

/**
 * Checks and counts one call, then times `timedCalls` more in a row.
 * @type {(testCase: Case) => Cost}
 */
function measure({ op, bytes, timedCalls = 0 }) {
  /** @type {Elements} */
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
/** @type {Report} */
const report = { results, peers: detail("peers"), sharedBytes: sharedBytes(), store: storeTraffic };
console.log(JSON.stringify(report));
await world.close();
await store.close();
