// One rank of a job whose last rank crashes once, while the others are too busy to notice.
import { setTimeout as sleep } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";

const world = await initProcessGroup({ backend: glooTcp() });
await world.barrier();
if (process.env.TORCHELASTIC_RESTART_COUNT === "0") {
  if (world.rank < world.size - 1) await sleep(60_000);
  console.log(`crashed at ${Date.now()}`);
  throw new Error("a crash to time");
}
if (world.rank === 0) console.log(`back at ${Date.now()}`);
await world.close();
