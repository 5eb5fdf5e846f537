// Rank 1 sends rank 0 more than rank 0's limit for a message whose size it does not know.
import { onEachTransport } from "../conformance/ranks.js";
import { failureOf } from "./common.js";

/** `first` starts its call before the other rank does. */
const inTurn = (first, receive) => async (group, world, bytes) => {
  const call = () =>
    failureOf(() => (group.rank === 0 ? receive(group) : group.sendObject(bytes, 0)));
  const early = group.rank === first && call();
  await world.barrier();
  return early || call();
};

export const RECEIVERS = {
  "a posted receive": inTurn(0, (group) => group.recvObject(1)),
  "the receive of a waiting message": inTurn(1, (group) => group.recvObject("any")),
  "a listener": inTurn(0, (group) => group.messages().next()),
  "a listener that finds it waiting": inTurn(1, (group) => group.messages().next()),
  allGatherVarying: (group, _, bytes) => failureOf(() => group.allGatherVarying(bytes)),
};

export const exceedLimit = ({ rank, args: { limit, lengths } }) =>
  onEachTransport(async (world) => {
    const bytesOf = (length) => new Uint8Array(rank * length).fill(1);
    const [, atLimit] = await world.allGatherVarying(bytesOf(limit));
    const before = process.resourceUsage().maxRSS;
    const failures = {};
    for (const [name, run] of Object.entries(RECEIVERS)) {
      failures[name] = [];
      for (const length of lengths) {
        const group = await world.split({ color: 0 });
        // A rank that only sent learns of the failure in the barrier.
        const own = await run(group, world, bytesOf(length));
        failures[name].push(own ?? (rank === 1 && (await failureOf(() => group.barrier()))));
        await world.barrier();
        await group.abort();
      }
    }
    const growth = 1024 * (process.resourceUsage().maxRSS - before);
    return { atLimit: atLimit.length, failures, growth };
  });
