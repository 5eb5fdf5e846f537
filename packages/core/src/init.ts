// `initProcessGroup`: the ranks meet, each backend connects them, and the store is let go.
import { PrefixStore } from "@rankwise/store";
import { BACKEND_INTERFACE_VERSION } from "./backend/backend.js";
import type { Backend } from "./backend/backend.js";
import { checkTimeout } from "./calls/options.js";
import { DistError, invalidArgument } from "./errors.js";
import { inStartingOrder } from "./group/lanes.js";
import { Membership } from "./group/membership.js";
import { supportCheckOf } from "./group/support.js";
import { World } from "./group/world.js";
import { ProcessGroup } from "./process-group.js";
import { TraceFile } from "./recorder/trace-file.js";
import { rendezvous } from "./rendezvous/index.js";
import type { Meeting, RendezvousOptions } from "./rendezvous/types.js";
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

/** Without the means to end the meeting, which stay here. */
function contextOf(meeting: Meeting, backend: Backend): Meeting {
  const { rank, size, localRank, members, localAddress, secret } = meeting;
  const store = new PrefixStore(backend.name, meeting.store);
  const exchange = (key: string, value: string) =>
    meeting.exchange(`${backend.name}/${key}`, value);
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
  const meeting = await rendezvous({
    initMethod,
    store,
    rank,
    worldSize,
    timeoutMs,
    backends: names,
  });
  const membership = new Membership({
    world: new World(meeting.members, names, TraceFile.ifWanted(meeting)),
    id: 0n,
    rank: meeting.rank,
    ranks: meeting.members.map((_, member) => member),
    timeoutMs,
  });
  try {
    for (const backend of inStartingOrder(backends)) {
      const communicator = await backend.connect({
        ...contextOf(meeting, backend),
        ...membership.context,
        timeoutMs,
      });
      membership.addLane({ backend, communicator, checkSupport: supportCheckOf(backend) });
    }
    await meeting.finish();
  } catch (error) {
    await meeting.abandon(error as Error);
    await membership.abort(error);
    throw error;
  }
  return new ProcessGroup(membership);
}
