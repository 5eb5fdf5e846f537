// `initProcessGroup`: forms a job's first group through the rendezvous, or joins a running one.
import { BACKEND_INTERFACE_VERSION, type Backend } from "./backend/backend.js";
import { checkTimeout } from "./calls/options.js";
import { blameDescriptors } from "./descriptors.js";
import { DistError, invalidArgument } from "./errors.js";
import { connectWorld } from "./group/connect.js";
import type { GroupState } from "./group/group-state.js";
import { Elastic, findLastingStore, jobSettings } from "./grow/elastic.js";
import { ownProcEntry } from "./grow/exits.js";
import { joinRunningGroup } from "./grow/newcomer.js";
import { ProcessGroup } from "./process-group.js";
import { rendezvous } from "./rendezvous/index.js";
import type { RendezvousOptions } from "./rendezvous/types.js";
import { switchOption } from "./rendezvous/variables.js";
import { show } from "./show.js";
import { tellLauncher } from "./worker-events.js";

export interface InitOptions extends RendezvousOptions {
  /** One backend, or a list. Each call goes to the one that serves its tensors' device. */
  backend: Backend | readonly Backend[];
  /** Covers the rendezvous, and is every call's default. 600 000 unless given. */
  timeoutMs?: number | undefined;
  /**
   * Lets newcomers find the group, for `grow()`. It needs a store that outlives any rank: the
   * launcher's, Redis or a file. `RANKWISE_ELASTIC` unless given.
   */
  elastic?: boolean | undefined;
  /**
   * Waits until a running elastic group calls `grow()`, and gives the grown group. `rank` and
   * `worldSize` are not used. `RANKWISE_JOIN` unless given.
   */
  join?: boolean | undefined;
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

async function formFirstGroup(
  options: RendezvousOptions,
  backends: readonly Backend[],
  timeoutMs: number,
  elastic: boolean,
): Promise<GroupState> {
  const names = backends.map(({ name }) => name);
  const meet = () => rendezvous({ ...options, timeoutMs, backends: names, elastic });
  const endpoint = elastic ? await findLastingStore(options) : undefined;
  if (!endpoint) return connectWorld(await meet(), backends, timeoutMs);

  const settings = await jobSettings(backends, timeoutMs);
  const met = await meet();
  const self = { ...met.roster[met.rank]!, localRank: met.localRank, procEntry: ownProcEntry() };
  return new Elastic(endpoint, settings, self).start(met);
}

/** Forms the group of all of a job's processes, or with `join` enters the one that is running. */
export async function initProcessGroup(options: InitOptions): Promise<ProcessGroup> {
  const {
    backend,
    timeoutMs = DEFAULT_TIMEOUT_MS,
    elastic,
    join,
    initMethod,
    store,
    rank,
    worldSize,
    ...unknown
  } = options ?? {};
  for (const name in unknown) throw invalidArgument(`initProcessGroup has no option "${name}"`);
  const backends = checkBackends(backend);
  checkTimeout(timeoutMs);
  const isElastic = switchOption("elastic", elastic, "RANKWISE_ELASTIC");
  const isNewcomer = switchOption("join", join, "RANKWISE_JOIN");
  const meeting = { initMethod, store, rank, worldSize };
  try {
    const { group, recovery } = isNewcomer
      ? await joinRunningGroup(meeting, await jobSettings(backends, timeoutMs))
      : {
          group: await formFirstGroup(meeting, backends, timeoutMs, isElastic),
          recovery: undefined,
        };
    tellLauncher({ event: "joined", member: group.world.members[group.rank]!.nonce });
    return ProcessGroup.of(group, recovery);
  } catch (error) {
    throw blameDescriptors(error);
  }
}
