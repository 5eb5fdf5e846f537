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
function contextOf(info: RendezvousInfo, backend: Backend): RendezvousInfo {
  const { rank, size, localRank, members, localAddress, secret } = info;
  const store = new PrefixStore(backend.name, info.store);
  const exchange = (key: string, value: string) => info.exchange(`${backend.name}/${key}`, value);
  return { rank, size, localRank, members, localAddress, secret, store, exchange };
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
      const context = { ...contextOf(rendezvous, backend), ...group.context, timeoutMs, signal };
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
