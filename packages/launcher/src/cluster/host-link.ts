// The link of the launcher that coordinates the job, and hosts the stores of its workers.
import { TcpStore } from "@rankwise/store";
import { userToken, type JobConfig } from "../job/config.js";
import { Coordinator } from "./coordinator.js";
import type { Link, Member } from "./protocol.js";
import { Switchboard } from "./switchboard.js";

/** `meeting` is the store at which other nodes join. A job of one node has none. */
export function hostLink(
  meeting: TcpStore | undefined,
  self: Member,
  config: JobConfig,
  workerToken: string | undefined,
): Link {
  const { rendezvous } = config;
  const host = meeting?.host ?? rendezvous.host;
  // As under torchrun, the workers of a static job find their store at --master-port.
  let lendMeeting = rendezvous.nodeRank !== undefined && workerToken === userToken();
  let workerStore: Promise<TcpStore> | undefined;
  const closeWorkerStore = () => workerStore?.then((store) => store.close()).catch(() => {});

  // Every generation gets an empty store, because PyTorch's workers trip over the last one's keys.
  async function openWorkerStore(): Promise<number> {
    if (meeting && lendMeeting) {
      lendMeeting = false;
      return meeting.port;
    }
    const options = { host, port: meeting ? 0 : rendezvous.port, token: workerToken };
    workerStore = Promise.resolve(closeWorkerStore()).then(() => TcpStore.listen(options));
    return (await workerStore).port;
  }

  const coordinator = new Coordinator(config, openWorkerStore);
  coordinator.join(self);
  const switchboard = meeting && new Switchboard(meeting, coordinator, self.node, rendezvous);
  return {
    masterAddr: host,
    report: (report) => coordinator.receive(self, report),
    async close() {
      await switchboard?.close();
      await Promise.all([closeWorkerStore(), meeting?.close()]);
    },
  };
}
