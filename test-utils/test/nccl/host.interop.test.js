// NVIDIA's host code in the scenarios that the doubles pass, which shows that they imitate it rightly.
import { describe, expect, test } from "vitest";
import { NCCL_VERSIONS, hostEnv } from "../../nccl-host/index.js";
import { runScenario } from "./scenarios.js";

describe.each(NCCL_VERSIONS)("NCCL %s", (version) => {
  const canShrink = version >= "2.29";
  // 2.22 crashes if a collective is aborted while it connects.
  const settings = version === "2.22" ? { NCCL_RUNTIME_CONNECT: "0" } : {};
  const run = async (name) => runScenario(name, { ...(await hostEnv(version)), ...settings });

  test.each([
    "split",
    "abortInit",
    "abortSplit",
    "abortFirstReceive",
    ...(version === "2.22" ? [] : ["abortFirstCollective"]),
    "abortFullStream",
    "oneKernelAtATime",
    // These make ten communicators each, which takes seconds.
    ...(version === NCCL_VERSIONS.at(-1) ? ["receivesFillTheGpu", "cappedReceivesLeaveRoom"] : []),
    ...(canShrink ? ["shrink"] : []),
  ])("%s", async (name) => {
    expect(await run(name)).toEqual({ code: 0, stdout: "", stderr: "" });
  });

  test("has ncclCommRevoke and ncclCommShrink only if the real library does", async () => {
    expect(await run("optionalFunctions")).toMatchObject({ stdout: canShrink ? "2" : "0" });
  });
});
