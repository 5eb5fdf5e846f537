// The doubles are of use only while they are as strict as CUDA and NCCL.
import { expect, test } from "vitest";
import { doublesEnv } from "../../nccl-doubles/index.js";
import { runScenario } from "./scenarios.js";

const run = async (name, env) => runScenario(name, { ...(await doublesEnv()), ...env });
const as = (version) => ({ DOUBLE_NCCL_VERSION: `${version}` });

test.each([
  ["split"],
  ["shrink"],
  ["abortInit"],
  ["abortSplit"],
  ["abortFirstReceive"],
  ["abortFirstCollective"],
  ["abortFullStream"],
  ["oneKernelAtATime"],
  ["receivesFillTheGpu"],
  ["cappedReceivesLeaveRoom"],
  ["streamsAndMemory", { DOUBLE_GPU_MIB: "3" }],
])("%s", async (name, env) => {
  expect(await run(name, env)).toEqual({ code: 0, stdout: "", stderr: "" });
});

test.each([
  ["abortAtOnce", 23203, "freed while a thread was inside"],
  ["abortInit", 22105, "freed while a thread was inside"],
  ["abortFirstCollective", 22203, "2.22 crashes"],
])("%s is a violation in release %i", async (name, version, message) => {
  expect((await run(name, as(version))).stderr).toContain(message);
});

test.each([
  ["optionalFunctions", 22605, "0"],
  ["optionalFunctions", 22903, "2"],
  ["lastOfAnAverage", 22903, "0"],
  ["lastOfAnAverage", 22907, "1"],
])("%s in release %i", async (name, version, stdout) => {
  expect(await run(name, as(version))).toMatchObject({ code: 0, stdout });
});
