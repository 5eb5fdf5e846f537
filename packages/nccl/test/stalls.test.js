// A call that the peer never makes times out, whichever thread it blocks. On the doubles.
import { describe, expect, test } from "vitest";
import * as stalls from "./ranks/stalls.js";
import { scenarios } from "./run.js";

describe.each([
  ["blocking communicators", {}],
  ["NCCL 2.21, whose communicators must not block", { DOUBLE_NCCL_VERSION: "22105" }],
  ["NCCL 2.22 and NCCL_COMM_BLOCKING=0", { DOUBLE_NCCL_VERSION: "22203", NCCL_COMM_BLOCKING: "0" }],
])("with %s", (_, env) => {
  const resultsOf = scenarios("stalls", { size: 2, env });

  test.each(Object.keys(stalls))("%s", async (name) => {
    const timeout = { code: "ERR_DIST_TIMEOUT", ranks: [1], sum: [2] };
    expect(await resultsOf(name)).toEqual([timeout, timeout]);
  });
});
