// The conformance and failure suites on NCCL's real host code. Each release takes a share of the cases,
// and together they take every case. The doubles' kernels move the data, so none of it is a GPU result.
import { CONFORMANCE_CASES, runFailureConformance } from "@rankwise/core/testing";
import { NCCL_VERSIONS, hostEnv } from "rankwise-test-utils/nccl-host";
import { describe, expect, test } from "vitest";
import { DISTINCT_FAILURES, run } from "./run.js";

describe.each(NCCL_VERSIONS)("NCCL %s", (version) => {
  const release = NCCL_VERSIONS.indexOf(version);

  // Cases come in pairs, async then Sync. An odd number of sizes spreads both kinds over each.
  const ownCases = CONFORMANCE_CASES.filter(
    (_, index) => (index >> 1) % NCCL_VERSIONS.length === release,
  );
  const share = (index) => ownCases.filter((_, position) => position % 3 === index);

  test.each([
    [1, { names: share(0) }],
    [2, { names: share(1) }],
    [3, { names: share(2), checkCalls: release % 2 === 0 }],
  ])("conforms on %i ranks", async (size, args) => {
    const results = await run("conformance", { size, args, env: await hostEnv(version) });
    expect(results).toEqual(Array(size).fill({ cases: args.names.length, faults: [] }));
  });
});

// These mostly wait for timeouts, so they run side by side.
test.concurrent.for(NCCL_VERSIONS)(
  "NCCL %s meets every kind of failure, in async calls or in Sync ones",
  async (version) => {
    const release = NCCL_VERSIONS.indexOf(version);
    const names = DISTINCT_FAILURES.filter((_, index) => index % 2 === release % 2);
    const results = await runFailureConformance(new URL("ranks/backend.js", import.meta.url), {
      only: (name) => names.includes(name),
      env: await hostEnv(version),
    });
    expect(results).toEqual(names.map((name) => ({ name, faults: [] })));
  },
);
