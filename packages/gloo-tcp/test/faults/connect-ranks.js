// Ranks that meet a fault while they connect, or at their listening port.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { die, failureOf } from "./common.js";

/** `edit` sees the card on which this rank says where it listens, and `afterwards` runs once all have one. */
function connect({ edit = (card) => card, afterwards = () => {}, options }) {
  const backend = glooTcp(options);
  const watched = (context) => async (key, value) => {
    if (key !== "cards") return context.exchange(key, value);
    const cards = await context.exchange(key, JSON.stringify(edit(JSON.parse(value))));
    afterwards();
    return cards;
  };
  const connect = (context) => backend.connect({ ...context, exchange: watched(context) });
  return initProcessGroup({ backend: { ...backend, connect } });
}

export async function isVisited({ tell, heard }) {
  let own;
  const world = await connect({ edit: (card) => (own = card) });
  await tell("card", own);
  await heard("sum");
  const x = Int32Array.of(1);
  await world.allReduce(x);
  await world.close();
  return x[0];
}

const FAULTS = {
  version: { edit: (card) => ({ ...card, wireVersion: 0 }) },
  death: { afterwards: die },
  interface: { options: { interface: "nowhere0" } },
};

export const failsToConnect = ({ rank, args }) =>
  failureOf(() => connect(rank === 1 ? FAULTS[args] : {}));

export const connectsWith = ({ args }) =>
  failureOf(async () => (await initProcessGroup({ backend: glooTcp(args) })).close());
