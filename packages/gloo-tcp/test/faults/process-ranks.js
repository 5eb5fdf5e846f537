// Ranks whose faults concern the whole process: signals, exits, warnings and vanishing buffers.
import { connectAll, die, failureOf } from "./common.js";

export async function twoRejections(context) {
  const world = await connectAll(context);
  if (world.rank === 1) return context.heard("die").then(die);
  const calls = [world.barrier(), world.allReduce(new Int32Array(1))];
  await context.tell("waiting");
  const { code } = await failureOf(() => calls[0]);
  await new Promise(setImmediate);
  await world.close();
  return code;
}

export async function neverLooks(context) {
  const world = await connectAll(context);
  if (world.rank === 1) return context.heard("die").then(die);
  void world.barrier();
  return context.tell("waiting");
}

/** Each takes itself for the root, and makes no further call. */
export async function onlySends(context) {
  const world = await connectAll(context);
  const early = await failureOf(() => world.broadcast(new Int32Array(4), world.rank));
  const atClose = await failureOf(() => world.close());
  return [early, atClose].filter(Boolean).map(({ code }) => code);
}

export async function forgetsToClose(context) {
  const world = await connectAll(context);
  const x = new Int32Array(context.args.count);
  if (world.rank === 0) {
    const sending = world.send(x.fill(7), 1);
    if (context.args.awaits) await sending;
    return context.tell("sent");
  }
  await context.heard("receive");
  await world.recv(x, 0);
  return x.every((value) => value === 7);
}

export async function blocksInSync(context) {
  const { args, tell, heard } = context;
  const world = await connectAll(context);
  if (world.rank === 1) return failureOf(() => world.recv(new Int8Array(1), 0));
  if (args.handles) process.on(args.signal, () => console.log("handled"));
  await tell("blocking");
  const failure = await failureOf(() => world.barrierSync());
  await heard("leave");
  return failure;
}

export async function savesOnSignal(context) {
  const { rank, tell, heard } = context;
  const world = await connectAll(context);
  if (rank === 1) return heard("save").then(() => failureOf(() => world.barrier()));
  const staying = setInterval(() => {}, 1000);
  const saved = new Promise((resolve) => {
    process.on("SIGTERM", () => {
      void tell("saving");
      resolve(failureOf(() => world.barrierSync()));
    });
  });
  await tell("listening");
  return saved.finally(() => clearInterval(staying));
}

export async function listensInPassing(context) {
  await connectAll(context);
  // As the signal-exit package does.
  const raiseAgainIfAlone = () => {
    if (process.listenerCount("SIGTERM") > 1) process.exit(1);
    process.off("SIGTERM", raiseAgainIfAlone).kill(process.pid, "SIGTERM");
  };
  const exit = () => process.exit(1);
  if (context.args.listener === "removed") process.on("SIGTERM", exit).off("SIGTERM", exit);
  else process.on("SIGTERM", raiseAgainIfAlone);
  await context.tell("listening");
  await context.heard("leave");
}

export async function waitsLong(context) {
  const world = await connectAll(context);
  if (world.rank === 2) await context.heard("others failed");
  const method = world.rank === 0 ? "barrierSync" : "barrier";
  const failure = await failureOf(() => world[method]({ label: "slow", timeoutMs: 2000 }));
  await context.tell("failed", failure);
}

export async function sums(context) {
  const world = await connectAll(context);
  const x = new Int32Array(100_000).fill(world.rank);
  await world.allReduce(x);
  await world.close();
  return x.at(-1);
}

export async function losesBuffer(context) {
  const { count, change } = context.args;
  const world = await connectAll(context);
  const options = change === "resize" ? { maxByteLength: 4 * count } : undefined;
  const x = new Int32Array(new ArrayBuffer(4 * count, options)).fill(1);
  if (world.rank === 1) await context.heard("changed");
  const reducing = world.allReduce(x);
  if (world.rank === 0) {
    if (change === "resize") x.buffer.resize(0);
    else structuredClone(x.buffer, { transfer: [x.buffer] });
    // Whatever was freed is given back to the system, or overwritten.
    globalThis.gc();
    new Int32Array(count).fill(-1);
    await context.tell("changed");
  }
  const failure = await failureOf(() => reducing);
  await failureOf(() => world.close());
  return failure?.code ?? (world.rank === 0 ? x.length === 0 : x.every((value) => value === 2));
}
