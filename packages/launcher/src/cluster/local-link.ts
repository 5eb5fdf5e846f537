// The link of the launcher that coordinates the job, and hosts the stores of its workers.
import type { TcpListenOptions, TcpStore } from "@rankwise/store";
import { messageOf } from "../errors.js";
import { ONE_HOST, userToken, type JobConfig } from "../job/config.js";
import { Coordinator } from "./coordinator.js";
import type { CoordinatorServer } from "./coordinator-server.js";
import type { CoordinatorLink, NodeHandle, WorkerStore } from "./protocol.js";
import { reservePort } from "./reserve-port.js";

/** Where and how the other nodes join. A job of one node has none. */
export interface Endpoint {
  readonly store: TcpStore;
  serve(coordinator: Coordinator): CoordinatorServer;
}

export function localLink(
  self: NodeHandle,
  config: JobConfig,
  workerToken: string | undefined,
  endpoint?: Endpoint,
): CoordinatorLink {
  const rendezvousStore = endpoint?.store;
  const { rendezvous } = config;
  const host = rendezvousStore?.host ?? rendezvous.host;
  // As under torchrun, the workers of a static job find their store at --master-port.
  let offersRendezvousStore = rendezvous.nodeRank !== undefined;
  let workerStore: Promise<TcpStore> | undefined;
  const closeWorkerStore = () => workerStore?.then((store) => store.close()).catch(() => {});

  // Every generation gets an empty store, because PyTorch's workers trip over the last one's keys.
  async function openWorkerStore(mayNeedToken: boolean): Promise<WorkerStore> {
    const token = mayNeedToken ? workerToken : undefined;
    const needsToken = token !== undefined;
    // The launchers' own store keeps the user's token, whatever the workers are.
    const reusesRendezvousStore = offersRendezvousStore && token === userToken();
    offersRendezvousStore = false;
    if (rendezvousStore && reusesRendezvousStore) return { port: rendezvousStore.port, needsToken };
    const port = rendezvousStore ? 0 : rendezvous.port;
    if (port !== 0 || host !== ONE_HOST.host) {
      return { port: (await replaceWorkerStore({ host, port, token })).port, needsToken };
    }
    // A free port on loopback can be promised, so the workers start while their store does.
    const reserved = await reservePort(host);
    replaceWorkerStore({ host, port: reserved, token }).catch((error: unknown) =>
      coordinator.receive(self, { type: "leave", reason: `failed: ${messageOf(error)}` }),
    );
    return { port: reserved, needsToken };
  }

  function replaceWorkerStore(options: TcpListenOptions): Promise<TcpStore> {
    workerStore = Promise.all([import("@rankwise/store"), closeWorkerStore()]).then(([stores]) =>
      stores.TcpStore.listen(options),
    );
    return workerStore;
  }

  const coordinator = new Coordinator(config, openWorkerStore);
  coordinator.join(self);
  const server = endpoint?.serve(coordinator);
  return {
    masterAddr: host,
    report: (report) => coordinator.receive(self, report),
    async close() {
      await server?.close();
      await Promise.all([closeWorkerStore(), rendezvousStore?.close()]);
    },
  };
}
