// The addon against NVIDIA's own headers, assembler, NCCL and stub of the driver. None needs a GPU.
import { spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { outsidePrefix, outsideProgram } from "rankwise-test-utils/outside";
import { NCCL_OPS, NCCL_TYPES } from "../dist/plan/codes.js";
import { buildDoubles } from "rankwise-test-utils/nccl-doubles";
import { run } from "./run.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const PREFIX = outsidePrefix("nccl-2.32");
const LIB = join(PREFIX, "lib");
const TARGETS = join(outsidePrefix("cuda"), "targets");
const CUDA = join(TARGETS, readdirSync(TARGETS)[0]);
const ABI = readFileSync(here("../native/abi.h"), "utf8");
const NVRTC_ABI = readFileSync(here("../native/nvrtc_abi.h"), "utf8");

const scratch = mkdtempSync(join(tmpdir(), "rankwise-nccl-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const execute = (program, args, input) => spawnSync(program, args, { input, encoding: "utf8" });

describe("the headers", () => {
  const capitalized = (name) => name[0].toUpperCase() + name.slice(1);

  /** Gives the names that NVIDIA's headers disagree with. */
  function disagreements(abi, codes, nvrtcAbi = NVRTC_ABI) {
    writeFileSync(join(scratch, "nvrtc_abi.h"), nvrtcAbi);
    writeFileSync(join(scratch, "abi.h"), abi);
    const source = [
      readFileSync(here("abi-check.cc"), "utf8"),
      ...Object.entries(codes).map(
        ([name, code]) => `static_assert(nccl${capitalized(name)} == ${code}, "${name}");`,
      ),
    ].join("\n");
    const folders = [scratch, join(PREFIX, "include"), join(CUDA, "include")];
    const flags = ["-std=c++20", "-fsyntax-only", ...folders.map((folder) => `-I${folder}`)];
    const { status, stderr } = execute(process.env.CXX ?? "c++", [...flags, "-xc++", "-"], source);
    const names = [...stderr.matchAll(/static assertion failed.*: (\w+)$/gm)].map(
      ([, name]) => name,
    );
    expect(status === 0 || names.length > 0, stderr).toBe(true);
    return names;
  }

  test("agree with every signature, constant, type and field that we declare", () => {
    expect(disagreements(ABI, { ...NCCL_TYPES, ...NCCL_OPS })).toEqual([]);
  });

  test("disagree with a wrong one of each kind", () => {
    const wrong = ABI.replace("cuMemFree_v2,", "cuMemFree,")
      .replace("ncclCommCount, ncclResult_t(ncclComm_t, int*)", "ncclCommCount, int(ncclComm_t)")
      .replace("ncclInProgress, 7", "ncclInProgress, 6")
      .replace("internal[128]", "internal[64]")
      .replace("int minCTAs", "unsigned minCTAs");
    expect(new Set(disagreements(wrong, { max: NCCL_OPS.min }))).toEqual(
      new Set(["cuMemFree", "ncclCommCount", "ncclInProgress", "ncclUniqueId", "minCTAs", "max"]),
    );
  });

  test("disagree with a wrong signature or constant of NVRTC's", () => {
    const wrong = NVRTC_ABI.replace("(int*, int*)", "(int*)").replace("ATION, 6", "ATION, 7");
    expect(disagreements(ABI, {}, wrong)).toEqual(["nvrtcVersion", "NVRTC_ERROR_COMPILATION"]);
  });
});

test.each(["sm_50", "sm_80", "sm_90", "sm_120"])(
  "ptxas assembles the copy kernel for %s",
  (gpu) => {
    const { status, stderr } = execute(outsideProgram("ptxas", "cuda"), [
      "--warning-as-error",
      `--gpu-name=${gpu}`,
      `--output-file=${join(scratch, "copy.cubin")}`,
      here("../native/copy.ptx"),
    ]);
    expect([status, stderr]).toEqual([0, ""]);
  },
);

describe("the real NCCL", () => {
  const version = /libnccl\.so\.(\d+\.\d+\.\d+)/.exec(readdirSync(LIB).join())[1];

  /** Starts a group of one, with `driver` as libcuda.so.1. */
  async function startWith(name, driver) {
    const folder = join(scratch, name);
    mkdirSync(folder);
    symlinkSync(driver, join(folder, "libcuda.so.1"));
    const env = {
      RANKWISE_NCCL_LIBRARY: join(LIB, "libnccl.so.2"),
      LD_LIBRARY_PATH: [folder, LIB].join(delimiter),
      NCCL_SOCKET_IFNAME: "lo",
    };
    const [result] = await run("lifecycle", { size: 1, name: "tryToStart", env });
    return result;
  }

  test("exports the functions that we can do without, too", () => {
    const { stdout } = execute("nm", ["-D", "--defined-only", join(LIB, "libnccl.so.2")]);
    const declared = [...ABI.matchAll(/X\((nccl\w+), (?:ncclResult_t|const)/g)].map(
      ([, name]) => name,
    );
    expect(declared).toContain("ncclCommShrink");
    expect(stdout.split(/\s/)).toEqual(expect.arrayContaining(declared));
  });

  test("loads, as does the driver's stub, whose refusal to start is the reason given", async () => {
    const { info, init } = await startWith("stub", join(CUDA, "lib", "stubs", "libcuda.so"));
    const reason = expect.stringMatching(/cuInit failed with CUDA error 34/);
    expect(info).toEqual({ available: false, version, devices: 0, reason });
    expect(init).toMatchObject({ code: "ERR_DIST_BACKEND", message: reason });
  });

  test("makes an id, and its refusal of the driver's double is an error in its own words", async () => {
    const { info, init } = await startWith("double", join(await buildDoubles(), "libcuda.so.1"));
    expect(info).toMatchObject({ available: true, version });
    expect(init).toMatchObject({
      code: "ERR_DIST_BACKEND",
      message: expect.stringMatching(/ncclCommInitRankConfig failed .* 1: unhandled cuda error/),
    });
  });
});
