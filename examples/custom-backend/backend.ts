// A complete backend from public exports alone. The ranks share a host, and each message is a file.
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DistError } from "@rankwise/core";
import type { Backend } from "@rankwise/core";
import { FileCommunicator } from "./communicator.ts";
import { Scheduler } from "./scheduler.ts";

export const files = (): Backend => ({
  name: "files",
  interfaceVersion: 1,
  devices: ["cpu"],

  async connect({ rank, members, exchange, onFailure }) {
    const remote = members.findIndex(({ host }) => host !== members[0].host);
    if (remote >= 0) {
      const message = `the files backend serves one host, but rank ${remote} is not on rank 0's`;
      throw new DistError("ERR_DIST_RENDEZVOUS", message, { ranks: [remote] });
    }
    // Every rank proposes a prefix for the folders' paths, and all use rank 0's.
    const [prefix] = await exchange("prefix", join(tmpdir(), `rankwise-files-${randomUUID()}`));
    const world = { prefix, members, scheduler: new Scheduler() };
    return new FileCommunicator(world, {
      id: 0n,
      rank,
      worldRanks: [...members.keys()],
      onFailure,
    });
  },
});
