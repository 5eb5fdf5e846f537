// A complete backend from public exports alone. Ranks on one host leave each other files.
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DistError } from "@rankwise/core";
import { FileCommunicator } from "./communicator.ts";
import { Scheduler } from "./scheduler.ts";

/** @returns {import("@rankwise/core").Backend} */
export const files = () => ({
  name: "files",
  interfaceVersion: 1,
  devices: ["cpu"],

  async connect({ rank, members, exchange, onFailure }) {
    const remote = members.findIndex(({ host }) => host !== members[0].host);
    if (remote >= 0) {
      const message = `the files backend serves one host, but rank ${remote} is not on rank 0's`;
      throw new DistError("ERR_DIST_RENDEZVOUS", message, { ranks: [remote] });
    }
    // Every rank proposes a name, and rank 0's is taken.
    const [prefix] = await exchange("prefix", join(tmpdir(), `rankwise-files-${randomUUID()}`));
    const job = { prefix, members, scheduler: new Scheduler() };
    return new FileCommunicator(job, { id: 0n, rank, worldRanks: [...members.keys()], onFailure });
  },
});
