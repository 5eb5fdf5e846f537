// One rank of a job that times an empty grow(), and then calls collectives until it has had as many
// replacements as its argument says.
import { setTimeout as sleep } from "node:timers/promises";
import { DistError, initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { median } from "../statistics.js";

const [ROUNDS, CALLS] = [15, 1000];
/** Stands for a training step. */
const STEP_MS = 5;

/** @type {(call: () => Promise<unknown>) => Promise<number>} */
async function microsPerCall(call) {
  const start = performance.now();
  for (let i = 0; i < CALLS; i++) await call();
  return (1000 * (performance.now() - start)) / CALLS;
}

/** @type {(error: unknown) => void} */
function rethrowUnlessLoss(error) {
  if (!(error instanceof DistError && error.code === "ERR_DIST_PEER_LOST")) throw error;
}

/** @type {import("@rankwise/core").ProcessGroup} */
let group = await initProcessGroup({ backend: glooTcp() });
const restarts = new Float64Array(1);
let isNew = group.recovery !== undefined;

if (!isNew) {
  /** @type {[number[], number[]]} */
  const [allReduces, grows] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    allReduces.push(await microsPerCall(() => group.allReduce(restarts)));
    grows.push(await microsPerCall(() => group.grow()));
  }
  const times = { allReduceMicros: median(allReduces), growMicros: median(grows) };
  if (group.rank === 0) console.log(JSON.stringify(times));
}

for (;;) {
  let next;
  try {
    restarts[0] = Number(process.env.TORCHELASTIC_RESTART_COUNT);
    await group.allReduce(restarts, { op: "max" });
    if (isNew) console.log("at work");
    isNew = false;
    if (restarts[0] >= Number(process.argv[2])) break;
    await sleep(STEP_MS);
    next = await group.grow();
  } catch (error) {
    rethrowUnlessLoss(error);
    next = await group.shrink();
  }
  if (!next) continue;
  await group.close().catch(rethrowUnlessLoss);
  group = next;
}
await group.close();
