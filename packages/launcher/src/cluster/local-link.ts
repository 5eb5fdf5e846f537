// The link of the launcher that coordinates the job, and hosts the stores of its workers.
import { TcpStore } from "@rankwise/store";
import { userToken, type JobConfig } from "../job/config.js";
import { Coordinator } from "./coordinator.js";
import type { CoordinatorLink, NodeHandle, WorkerStore } from "./protocol.js";
import { CoordinatorServer } from "./coordinator-server.js";

/** `rendezvousStore` is the store at which other nodes join. A job of one node has none. */
export function localLink(
  rendezvousStore: TcpStore | undefined,
  self: NodeHandle,
  config: JobConfig,
  workerToken: string | undefined,
): CoordinatorLink {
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
    const options = { host, port: rendezvousStore ? 0 : rendezvous.port, token };
    workerStore = Promise.resolve(closeWorkerStore()).then(() => TcpStore.listen(options));
    return { port: (await workerStore).port, needsToken };
  }

  const coordinator = new Coordinator(config, openWorkerStore);
  coordinator.join(self);
  const server =
    rendezvousStore && new CoordinatorServer(rendezvousStore, coordinator, self.node, rendezvous);
  return {
    masterAddr: host,
    report: (report) => coordinator.receive(self, report),
    async close() {
      await server?.close();
      await Promise.all([closeWorkerStore(), rendezvousStore?.close()]);
    },
  };
}
