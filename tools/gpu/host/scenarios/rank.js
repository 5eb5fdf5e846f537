// One rank of a run of scenarios. It tells a finding under each one's name.
import { initProcessGroup } from "@rankwise/core";
import { nccl } from "@rankwise/nccl";
import { defined } from "../../../narrow.js";
import { FOR_ONE_RANK, FOR_SEVERAL_RANKS } from "./index.js";

/** @import { RankContext } from "@rankwise/core/testing" */
/** @import { Finding } from "../suites.js" */

/** Sooner than the supervisor gives up, because the library's own error says who waits for whom. */
const TIMEOUT_MS = 30_000;

/** @type {(context: RankContext<{ names: string[], checkCalls?: boolean }>) => Promise<void>} */
export default async function ({ size, args: { names, checkCalls }, tell }) {
  const scenarios = size === 1 ? FOR_ONE_RANK : FOR_SEVERAL_RANKS;
  const world = await initProcessGroup({ backend: nccl({ checkCalls }), timeoutMs: TIMEOUT_MS });
  for (const name of names) {
    /** @type {Finding} */
    const finding = { faults: [] };
    try {
      await defined(scenarios[name])(world, {
        skip: (reason) => (finding.skipped = reason),
        async die() {
          await tell(name, { ...finding, dies: true });
          process.kill(process.pid, "SIGKILL");
        },
      });
    } catch (error) {
      // The ranks are out of step now. The abort frees the others, and may itself be what hangs.
      void world.abort(error);
      throw error;
    }
    await tell(name, finding);
  }
  await world.close();
}
