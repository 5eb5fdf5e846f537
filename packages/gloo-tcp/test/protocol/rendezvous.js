// A rank's rendezvous, written from docs/protocol.md with none of core's code.
import { createHmac, randomBytes } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

const hmac = (text) =>
  createHmac("sha256", process.env.RANKWISE_TOKEN ?? "")
    .update(text)
    .digest();

const get = async (store, key, options) => JSON.parse(await store.get(key, options));
const set = (store, key, value) => store.set(key, JSON.stringify(value));

export const proofOf = (nonce) => hmac(`rankwise hello ${nonce}`).toString("hex");

const kernelParts =
  process.platform === "linux"
    ? [
        readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim(),
        readlinkSync("/proc/self/ns/net"),
      ]
    : ["", ""];

export const hostId = () => (kernelParts.includes("") ? hostname() : kernelParts.join(" "));

async function lead(store, hello) {
  const round = `rankwise/lobby/${await store.add("rankwise/lobbies", 1)}`;
  await set(store, `${round}/leader`, hello);
  const roster = [hello];
  for (let ticket = 1; ticket < hello.size; ticket++) {
    const other = await get(store, `${round}/hello/${ticket}`);
    await set(store, `${round}/welcome/${other.nonce}`, hello);
    roster[other.rank] = other;
  }
  await set(store, `rankwise/attempt/${hello.nonce}/roster`, roster);
  return hello;
}

async function follow(store, hello) {
  for (;;) {
    const number = await store.add("rankwise/lobbies", 0);
    const round = `rankwise/lobby/${number}`;
    await set(store, `${round}/hello/${await store.add(`${round}/tickets`, 1)}`, hello);
    const welcome = `${round}/welcome/${hello.nonce}`;
    const over = new AbortController();
    const keys = [welcome, `rankwise/lobby/${number + 1}/leader`];
    await Promise.race(keys.map((key) => store.get(key, { signal: over.signal })));
    over.abort();
    if (await store.check([welcome])) return get(store, welcome);
  }
}

export async function meet(store, rank, size) {
  const nonce = randomBytes(16).toString("hex");
  const [host, pid, network] = [hostname(), process.pid, [hostname(), ...kernelParts].join(" ")];
  const backends = ["gloo-tcp"];
  const hello = {
    version: 1,
    rank,
    size,
    backends,
    nonce,
    proof: proofOf(nonce),
    host,
    pid,
    network,
  };
  const leader = await (rank === 0 ? lead : follow)(store, hello);
  const attempt = `rankwise/attempt/${leader.nonce}`;
  const roster = await get(store, `${attempt}/roster`);
  return {
    roster,
    secret: hmac(`rankwise secret ${roster.map((member) => member.nonce).join(" ")}`),
    exchange: async (key, text) => {
      const keyOf = (writer) => `${attempt}/exchange/${writer}/gloo-tcp/${key}`;
      await set(store, keyOf(rank), text);
      if (rank === 0) {
        const texts = await Promise.all(roster.map((_, writer) => get(store, keyOf(writer))));
        await set(store, keyOf("all"), texts);
      }
      return get(store, keyOf("all"));
    },
    giveUp: (failure) => store.compareSet(`${attempt}/failure`, "", JSON.stringify(failure)),
    leave: () => store.set(`${attempt}/left/${nonce}`, "1"),
  };
}
