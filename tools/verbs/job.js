// In the guest: the conformance suite and its failure cases, each with the packets that the device counted.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runFailureConformance, runRanks } from "@rankwise/core/testing";
import { TIMEOUT_MS } from "./ranks.js";

/** @import { CaseResult } from "@rankwise/core/testing" */

const RANKS = new URL("ranks.js", import.meta.url);
const LAUNCHER = new URL("../node_modules/@rankwise/launcher/bin/rankwise.js", import.meta.url);

/** @type {() => number} */
const packetsSent = () =>
  Number(readFileSync("/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts", "utf8"));

/** @type {(title: string, run: () => Promise<CaseResult[]>) => Promise<void>} */
async function check(title, run) {
  const before = packetsSent();
  const results = await run();
  const packets = packetsSent() - before;
  assert.deepEqual(
    results.filter(({ faults }) => faults.length > 0),
    [],
  );
  assert(results.length > 0 && packets > 0, `${title}: nothing went through the device`);
  console.log(`${title}: ${results.length} results are right, and rxe0 sent ${packets} packets`);
}

const report = execFileSync(process.execPath, [fileURLToPath(LAUNCHER), "doctor"], {
  encoding: "utf8",
});
console.log(report);
assert.match(
  report,
  /^RDMA devices +rxe0:1: Ethernet, active.*\n.* RDMA, set RANKWISE_TRANSPORT=ucx$/m,
);

await check("conformance on 2 ranks", async () => {
  /** @type {CaseResult[][]} */
  const results = await runRanks(RANKS, { name: "conformance", size: 2, timeoutMs: TIMEOUT_MS });
  return results.flat();
});
for (const kind of ["mismatch", "kill", "shrink: after a kill"]) {
  /** @type {(name: string) => boolean} */
  const only = (name) => name.startsWith(kind);
  await check(`${kind}, on 3 ranks`, () =>
    runFailureConformance(RANKS, { only, timeoutMs: TIMEOUT_MS }),
  );
}
