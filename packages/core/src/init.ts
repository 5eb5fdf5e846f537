// `initProcessGroup`: runs the rendezvous, has each backend connect, and then releases the store.
import { PrefixStore } from "@rankwise/store";
import { BACKEND_INTERFACE_VERSION, type Backend } from "./backend/backend.js";
import { checkTimeout } from "./calls/options.js";
import { DistError, invalidArgument } from "./errors.js";
import { inStartingOrder } from "./group/backends.js";
import { GroupState } from "./group/group-state.js";
import { supportCheckOf } from "./group/support.js";
import { World } from "./group/world.js";
import { ProcessGroup } from "./process-group.js";
import { TraceFile } from "./recorder/trace-file.js";
import { rendezvous } from "./rendezvous/index.js";
import type { RendezvousInfo, RendezvousOptions } from "./rendezvous/types.js";
import { show } from "./show.js";

export interface InitOptions extends RendezvousOptions {
  /** One backend, or a list. Each call goes to the one that serves its tensors' device. */
  backend: Backend | readonly Backend[];
  /** Covers the rendezvous, and is every call's default. 600 000 unless given. */
  timeoutMs?: number | undefined;
}

const DEFAULT_TIMEOUT_MS = 600_000;

function checkBackends(option: unknown): Backend[] {
  const backends = [option].flat() as (Backend | undefined)[];
  const devices = new Set<string | undefined>();
  if (backends.length === 0) throw invalidArgument("the backend list is empty");
  return backends.map((backend) => {
    if (typeof backend?.connect !== "function" || !Array.isArray(backend.devices)) {
      const hint = typeof backend === "function" ? ": call it" : "";
      throw invalidArgument(
        `backend must be what a backend package's function returns, but is ${show(backend)}${hint}`,
      );
    }
    if (backend.interfaceVersion !== BACKEND_INTERFACE_VERSION) {
      const older =
        backend.interfaceVersion > BACKEND_INTERFACE_VERSION ? "@rankwise/core" : "the backend";
      throw new DistError(
        "ERR_DIST_UNSUPPORTED",
        `the backend ${backend.name} was made for version ${backend.interfaceVersion} of the backend ` +
          `interface, but @rankwise/core has version ${BACKEND_INTERFACE_VERSION}. Upgrade ${older}`,
      );
    }
    const [device] = backend.devices as readonly string[];
    if (devices.has(device)) throw invalidArgument(`two backends in the list serve ${device}`);
    devices.add(device);
    return backend;
  });
}

/** A backend's view of the rendezvous: keys of its own, and neither `finish` nor `abandon`. */
function contextOf(info: RendezvousInfo, backend: Backend): RendezvousInfo {
  const { rank, size, localRank, members, localAddress, secret } = info;
  const store = new PrefixStore(backend.name, info.store);
  const exchange = (key: string, value: string) => info.exchange(`${backend.name}/${key}`, value);
  return { rank, size, localRank, members, localAddress, secret, store, exchange };
}

/** Forms the group of all of a job's processes. */
export async function initProcessGroup(options: InitOptions): Promise<ProcessGroup> {
  const {
    backend,
    timeoutMs = DEFAULT_TIMEOUT_MS,
    initMethod,
    store,
    rank,
    worldSize,
    ...unknown
  } = options ?? {};
  for (const name in unknown) throw invalidArgument(`initProcessGroup has no option "${name}"`);
  const backends = checkBackends(backend);
  checkTimeout(timeoutMs);

  const names = backends.map(({ name }) => name);
  const joined = await rendezvous({
    initMethod,
    store,
    rank,
    worldSize,
    timeoutMs,
    backends: names,
  });
  const state = new GroupState({
    world: new World(joined.members, names, TraceFile.ifWanted(joined)),
    id: 0n,
    rank: joined.rank,
    ranks: joined.members.map((_, member) => member),
    timeoutMs,
  });
  try {
    for (const backend of inStartingOrder(backends)) {
      const communicator = await backend.connect({
        ...contextOf(joined, backend),
        ...state.context,
        timeoutMs,
      });
      state.addBackend({ backend, communicator, checkSupport: supportCheckOf(backend) });
    }
    await joined.finish();
  } catch (error) {
    await joined.abandon(error as Error);
    await state.abort(error);
    throw error;
  }
  return ProcessGroup.of(state);
}
