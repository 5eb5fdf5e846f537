// How the backend finds its libraries, and what it says when it cannot start.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { nccl } from "@rankwise/nccl";
import { buildDoubles } from "rankwise-test-utils/nccl-doubles";
import { run } from "./run.js";

const doubles = await buildDoubles();
const root = mkdtempSync(join(tmpdir(), "rankwise-nccl-"));
afterAll(() => rmSync(root, { recursive: true }));

/** Puts a double at `path`, or else a file that is no library. */
function place(path, double) {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  if (double) symlinkSync(join(doubles, double), file);
  else writeFileSync(file, "no library");
  return dirname(file);
}

// The loader stops at a broken file, which hides whatever this host has installed.
const NO_DRIVER = place("no-driver/libcuda.so.1");
const DRIVER_ONLY = place("driver-only/libcuda.so.1", "libcuda.so.1");
place("driver-only/libnccl.so.2");

const SEARCH = {
  RANKWISE_NCCL_LIBRARY: undefined,
  CONDA_PREFIX: undefined,
  VIRTUAL_ENV: undefined,
  LD_LIBRARY_PATH: DRIVER_ONLY,
  HOME: root,
  PATH: "",
};

const tryToStart = (options) => run("lifecycle", { size: 1, name: "tryToStart", ...options });

const failed = (code, pattern) =>
  expect.objectContaining({ code: `ERR_DIST_${code}`, message: expect.stringMatching(pattern) });

describe("NCCL is found", () => {
  const wheel = "lib/python3.12/site-packages/nvidia/nccl/lib/libnccl.so.2";
  place("conda/lib/libnccl.so.2", "libnccl.so.2");
  place(`venv/${wheel}`, "libnccl.so.2");

  test.each([
    ["on the loader's path", { LD_LIBRARY_PATH: doubles }],
    ["in a conda prefix", { CONDA_PREFIX: join(root, "conda") }],
    ["in PyTorch's wheel, in a virtual environment", { VIRTUAL_ENV: join(root, "venv") }],
    ["in PyTorch's wheel, of a Python on PATH", { PATH: join(root, "venv", "bin") }],
  ])("%s", async (_, env) => {
    const [info] = await run("lifecycle", {
      size: 1,
      name: "describeHost",
      env: { ...SEARCH, ...env },
    });
    expect(info).toEqual({ available: true, version: "2.32.3", devices: 4 });
  });
});

describe("ncclInfo() gives the reason, and initProcessGroup rejects with it", () => {
  test.each([
    [
      "no driver",
      { ...SEARCH, LD_LIBRARY_PATH: NO_DRIVER },
      /libcuda.so.1, cannot be used .*Install NVIDIA's driver/,
      0,
    ],
    [
      "no GPU",
      { DOUBLE_GPUS: "0", CUDA_VISIBLE_DEVICES: "" },
      /finds no GPU.*CUDA_VISIBLE_DEVICES/,
      0,
    ],
    ["no NCCL", SEARCH, /loader's path.*tried libnccl.so.2 \(.*conda install/, 4],
    [
      "an old NCCL",
      { DOUBLE_NCCL_VERSION: "21805" },
      /version 2.18, and 2.19 or later is needed/,
      4,
    ],
    [
      "a wrong path",
      { RANKWISE_NCCL_LIBRARY: join(root, "absent.so") },
      /RANKWISE_NCCL_LIBRARY names .*absent.so/,
      4,
    ],
  ])("%s", async (_, env, pattern, devices) => {
    const [{ info, init, tensor }] = await tryToStart({ env });
    expect(info).toMatchObject({
      available: false,
      devices,
      reason: expect.stringMatching(pattern),
    });
    expect(init).toEqual(failed("BACKEND", pattern));
    expect(tensor).toEqual(devices > 0 ? "ok" : failed("BACKEND", pattern));
  });
});

describe("starting", () => {
  test("a rank with no GPU of its own says so, and the others hear why", async () => {
    const [first, second] = await tryToStart({ size: 2, env: { DOUBLE_GPUS: "1" } });
    expect(second.init).toEqual(failed("BACKEND", /there is no GPU 1: this process sees 1/));
    expect(first.init).toEqual(failed("RENDEZVOUS", /there is no GPU 1/));
  });

  test("NCCL's refusal of two ranks on one GPU reaches both", async () => {
    const results = await tryToStart({ size: 2, args: [{ device: 2 }, { device: 2 }] });
    for (const { init } of results) expect(init).toEqual(failed("BACKEND", /Duplicate GPU/));
  });

  test.each([
    ["ncclCommInitRankConfig", /on rank 1 .*ncclCommInitRankConfig failed/],
    ["ncclInitThread", /on rank 1 .*An NCCL communicator failed/],
  ])(
    "%s failing on one rank ends the other's init, which NCCL leaves waiting",
    async (inject, message) => {
      const results = await tryToStart({ size: 2, args: [{}, { inject }] });
      for (const { init } of results) expect(init).toEqual(failed("BACKEND", message));
    },
  );

  test.each([
    ["NCCL_COMM_BLOCKING", "1", "22105"],
    ["NCCL_COMM_ID", "127.0.0.1:1", "23203"],
  ])("%s=%s is refused with NCCL %s", async (name, value, version) => {
    const [{ init }] = await tryToStart({ env: { [name]: value, DOUBLE_NCCL_VERSION: version } });
    expect(init).toEqual(failed("BACKEND", new RegExp(`${name}.* Unset it`)));
  });

  test("the ranks must speak the same wire version", async () => {
    const results = await run("lifecycle", { size: 2, name: "startBesideAnotherRelease" });
    const refusal = failed("RENDEZVOUS", /rank 1 speaks version 99. Install the same version/);
    expect(results).toEqual([refusal, refusal]);
  });

  test("the ranks must agree on checkCalls", async () => {
    const results = await tryToStart({ size: 2, args: [{}, { checkCalls: false }] });
    for (const { init } of results) {
      expect(init).toEqual(
        failed("RENDEZVOUS", /checkCalls true.*but rank 1 has .*checkCalls false/),
      );
    }
  });
});

test.each([
  [0, /takes an options object/],
  [{ device: -1 }, /device must be a GPU's index/],
  [{ device: "0" }, /device must be a GPU's index/],
  [{ checkCalls: 0 }, /checkCalls must be true or false/],
  [{ heartbeatTimeoutMs: NaN }, /heartbeatTimeoutMs must be a number above 0/],
  [{ devices: 1 }, /no option "devices"/],
])("nccl(%j) is refused", (options, pattern) => {
  expect(() => nccl(options)).toThrow(failed("INVALID_ARGUMENT", pattern));
});
