// Makes a world of the processes that have met: each backend connects them in turn.
import { PrefixStore } from "@rankwise/store";
import type { Backend } from "../backend/backend.js";
import { TraceFile } from "../recorder/trace-file.js";
import type { Rendezvous, RendezvousInfo } from "../rendezvous/types.js";
import { inStartingOrder } from "./backends.js";
import { GroupState } from "./group-state.js";
import { supportCheckOf } from "./support.js";
import { World } from "./world.js";

/** A backend's view of the rendezvous: keys of its own, and neither `finish` nor `abandon`. */
function contextOf<Rest>(
  info: RendezvousInfo,
  backend: Backend,
  rest: Rest,
): RendezvousInfo & Rest {
  const { rank, size, localRank, members, secret } = info;
  const store = new PrefixStore(backend.name, info.store);
  const exchange = (key: string, value: string) => info.exchange(`${backend.name}/${key}`, value);
  return {
    ...rest,
    rank,
    size,
    localRank,
    members,
    secret,
    store,
    exchange,
    // A backend that was told its own interface never asks, and so is not refused for a bad variable.
    get localAddress() {
      return info.localAddress;
    },
  };
}

/** Runs the rest of `rendezvous`. If that fails, it tells the other ranks and frees what it made. */
export async function connectWorld(
  rendezvous: Rendezvous,
  backends: readonly Backend[],
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<GroupState> {
  const { rank, roster } = rendezvous;
  const names = backends.map(({ name }) => name);
  const world = new World(roster, names, TraceFile.ifWanted(rendezvous));
  const group = new GroupState({ world, id: 0n, rank, ranks: [...roster.keys()], timeoutMs });
  group.isWholeJob = true;
  try {
    for (const backend of inStartingOrder(backends)) {
      const context = contextOf(rendezvous, backend, { ...group.context, timeoutMs, signal });
      const communicator = await backend.connect(context);
      group.addBackend({ backend, communicator, checkSupport: supportCheckOf(backend) });
      signal?.throwIfAborted();
    }
    await rendezvous.finish();
    return group;
  } catch (error) {
    await rendezvous.abandon(error as Error);
    await group.abort(error);
    throw error;
  }
}
