// The link of the launcher that coordinates the job, and hosts the stores of its workers.
import type { TcpStore } from "@rankwise/store";
import { serveStore, type StoreServer } from "@rankwise/store/runtime";
import { userToken, type JobConfig } from "../job/config.js";
import { Coordinator } from "./coordinator.js";
import type { CoordinatorServer } from "./coordinator-server.js";
import type { CoordinatorLink, NodeHandle, WorkerStore } from "./protocol.js";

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
  let workerStore: Promise<StoreServer> | undefined;
  const closeWorkerStore = () => workerStore?.then((store) => store.stop()).catch(() => {});

  // Every generation gets an empty store, because PyTorch's workers trip over the last one's keys.
  async function openWorkerStore(mayNeedToken: boolean): Promise<WorkerStore> {
    const token = mayNeedToken ? workerToken : undefined;
    const needsToken = token !== undefined;
    // The launchers' own store keeps the user's token, whatever the workers are.
    const reusesRendezvousStore = offersRendezvousStore && token === userToken();
    offersRendezvousStore = false;
    if (rendezvousStore && reusesRendezvousStore) return { port: rendezvousStore.port, needsToken };
    const port = rendezvousStore ? 0 : rendezvous.port;
    workerStore = Promise.resolve(closeWorkerStore()).then(() => serveStore({ host, port, token }));
    return { port: (await workerStore).port, needsToken };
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
