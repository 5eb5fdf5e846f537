// A process that does what its test asks, one command at a time, as a member or as a newcomer.
import { DistError, initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { block, die, failureOf } from "../faults/common.js";

/** Longer than a newcomer may take to connect. */
const STALL_MS = 6000;

const FAULTS = {
  die,
  stop: () => process.kill(process.pid, "SIGSTOP"),
  throw() {
    throw new Error("it has no GPU");
  },
};

/** Adds a fault before or after the exchange of `key`, as the backend connects. */
function withConnectFault(backend, [fault, when, key], tell) {
  const strike = () => tell("fault").then(FAULTS[fault]);
  const connect = (context) => {
    const exchange = async (name, value) => {
      if (when === "before" && name === key) await strike();
      const values = await context.exchange(name, value);
      if (when === "after" && name === key) await strike();
      return values;
    };
    return backend.connect({ ...context, exchange });
  };
  return { ...backend, connect };
}

/** Lets `aroundCall` stand around each of the first group's async calls. */
function withCallHook(backend, aroundCall) {
  let isFirst = true;
  const connect = async (context) => {
    const communicator = await backend.connect(context);
    const start = communicator.start.bind(communicator);
    if (isFirst) communicator.start = (operation) => aroundCall(operation, () => start(operation));
    isFirst = false;
    return communicator;
  };
  return { ...backend, connect };
}

export default async function obey({ rank, tell, heard }) {
  let group;
  let aroundCall = (_, start) => start();
  const describe = () => ({ rank: group.rank, size: group.size, ...group.recovery });

  async function moveTo(next) {
    if (!next) return null;
    await group.close();
    group = next;
    return describe();
  }

  const commands = {
    async init({ fault, name, token, ...options }) {
      if (token) process.env.RANKWISE_TOKEN = token;
      let backend = { ...glooTcp({ heartbeatTimeoutMs: 300_000 }), ...(name && { name }) };
      if (fault) backend = withConnectFault(backend, fault, tell);
      backend = withCallHook(backend, (operation, start) => aroundCall(operation, start));
      group = await initProcessGroup({ backend, ...options });
      return describe();
    },
    grow: async (options) => moveTo(await group.grow(options)),
    shrink: async () => moveTo(await group.shrink()),
    /** Each member's number in the test, by rank. */
    members: () => group.allGatherObject(rank),
    sequence: () => group.sequence,
    timeoutMs: (timeoutMs) => (group.timeoutMs = timeoutMs ?? group.timeoutMs),
    close: () => group.close(),
    growSubgroup: async () => (await group.split({ color: 0 })).grow(),
    /** A round's call of `method` kills this process, comes late, or completes and then fails here alone. */
    sabotage({ method, how }) {
      let isInRound = false;
      aroundCall = (operation, start) => {
        isInRound ||= operation.method === "gatherObject";
        if (!isInRound || operation.method !== method) return start();
        if (how === "die") die();
        if (how === "stall") {
          block(STALL_MS);
          return start();
        }
        start()?.waitSync();
        throw new DistError("ERR_DIST_PEER_LOST", "rank 2 was lost", { ranks: [2] });
      };
    },
  };

  for (let turn = 0; ; turn++) {
    const [command, argument] = await heard(`command ${turn}`);
    if (command === "return") return;
    let value;
    const failure = await failureOf(async () => (value = await commands[command](argument)));
    await tell(`result ${turn}`, failure ?? value);
  }
}

/** Takes a newcomer from its own process and loses it again. Gives whether an old group is kept. */
export async function keepsOldGroups() {
  const backend = glooTcp();
  let group = await initProcessGroup({ backend, elastic: true });
  async function cycle() {
    const joining = initProcessGroup({ backend, join: true });
    const grown = await group.grow({ timeoutMs: 60_000 });
    await Promise.all([group.close(), joining.then((newcomer) => newcomer.close())]);
    group = await grown.shrink();
    await grown.close();
    return new WeakRef(grown.ranks);
  }
  const oldest = await cycle();
  await cycle();
  await new Promise(setImmediate);
  globalThis.gc();
  const isKept = oldest.deref() !== undefined;
  await group.close();
  return isKept;
}
