// Ranks whose data goes through UCX, by RANKWISE_TRANSPORT.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { block, failureOf } from "../faults/common.js";

const connect = () => initProcessGroup({ backend: glooTcp({ sharedMemory: false }) });

export const failsToConnect = () => failureOf(connect);

// (module (memory 1) (func (export "load") (param i32) (result i32) (i32.load (local.get 0))))
const LOADER = Buffer.from(
  "0061736d01000000 01060160017f017f 03020100 0503010001 070801046c6f61640000 0a0901070020002802000b".replaceAll(
    " ",
    "",
  ),
  "hex",
);

/** Ends by SIGHUP, which UCX would take. */
export async function livesBesideUcx({ tell }) {
  const world = await connect();
  await world.barrier();
  const { load } = new WebAssembly.Instance(new WebAssembly.Module(LOADER)).exports;
  let trap;
  try {
    load(2 ** 20);
  } catch (error) {
    trap = error.name;
  }
  const inherited = execFileSync("env", { encoding: "utf8" }).match(/^UCX_.*/gm);
  await tell("seen", { transport: world.details["gloo-tcp"].transport, trap, inherited });
  await world.barrier();
  process.kill(process.pid, "SIGHUP");
  block(60_000);
}

/** Rank 1's program is blocked while rank 0 sends, and then rank 0's while rank 1 receives. */
export async function takeTurns({ rank, args: { gate } }) {
  const blockUntil = (name) => {
    while (!existsSync(gate + name)) block(5);
  };
  const world = await connect();
  const messages = Array.from({ length: 20 }, (_, index) =>
    new Int32Array(50_000).fill(rank === 0 ? index : -1),
  );
  if (rank === 0) {
    for (const message of messages) world.sendSync(message, 1);
    writeFileSync(`${gate}sent`, "");
    blockUntil("received");
  } else {
    blockUntil("sent");
    for (const message of messages) world.recvSync(message, 0);
    writeFileSync(`${gate}received`, "");
  }
  await world.close();
  return messages.every((message, index) => message.every((value) => value === index));
}

export async function exitsMidCall({ rank }) {
  const world = await connect();
  const x = new Float32Array(2 ** 22);
  await world.allReduce(x);
  const failure = failureOf(async () => {
    for (;;) await world.allReduce(x);
  });
  if (rank === 0) setTimeout(() => process.exit(7), 20);
  return failure;
}

export async function sums() {
  const world = await initProcessGroup({ backend: glooTcp() });
  const ones = new Int32Array(world.size).fill(1);
  const all = new Int32Array(world.size);
  await world.allToAllSingle(all, ones);
  const { transport } = world.details["gloo-tcp"];
  await world.close();
  return { transport, sum: all.reduce((sum, one) => sum + one) };
}
