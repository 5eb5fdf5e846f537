// A worker's tensors are freed when it is terminated, so its engine has to let go of them first.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { allSay, start } from "./faults/start.ts";

test.for([
  { transport: "shm", sync: false },
  { transport: "shm", sync: true },
  { transport: "tcp", sync: false },
])("a worker terminated in mid-transfer is a lost rank: $transport, sync $sync", async (args) => {
  const { ranks } = await start("worker-ranks.js", "swapForEver", 2, args, { threads: true });
  await allSay(ranks, "swapping");
  await sleep(20);
  ranks[1].kill("SIGKILL");
  expect((await ranks[0].outcome).value).toMatchObject({ code: "ERR_DIST_PEER_LOST", ranks: [1] });
  await ranks[1].outcome;
});
