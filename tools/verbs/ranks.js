// What the ranks in the guest run. They share no memory, so all their data goes through the device.
import { initProcessGroup } from "@rankwise/core";
import { runConformance } from "@rankwise/core/testing";
import { glooTcp } from "@rankwise/gloo-tcp";

/** @import { CaseResult } from "@rankwise/core/testing" */

// An emulated core is slow, and all the ranks share one.
export const TIMEOUT_MS = 600_000;

const backend = () => glooTcp({ transport: "ucx", sharedMemory: false });

/** For the suite's failure cases. */
export default () => ({ backend: backend() });

/** @type {() => Promise<CaseResult[]>} */
export async function conformance() {
  const world = await initProcessGroup({ backend: backend(), timeoutMs: TIMEOUT_MS });
  const results = await runConformance(world);
  await world.close();
  return results;
}
