// CudaKernel on the doubles, with hand-written PTX and no NVRTC.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { architectureFor } from "../dist/kernel/nvrtc.js";
import { NVRTC, searchPaths } from "../dist/search-paths.js";
import { CHECKS } from "./ranks/kernels.js";
import { run } from "./run.js";

const root = mkdtempSync(join(tmpdir(), "rankwise-nvrtc-"));
afterAll(() => rmSync(root, { recursive: true }));

async function runAlone(name, env, args = {}) {
  const noNvrtc = { RANKWISE_NVRTC_LIBRARY: join(root, "absent.so") };
  const [result] = await run("kernels", { size: 1, name, args, env: { ...noNvrtc, ...env } });
  return result;
}

const outcomes = await runAlone("runChecks", { LOCAL_RANK: "2" });

test.each(Object.keys(CHECKS))("a CudaKernel %s", (name) => {
  expect(outcomes[name]).toBe("ok");
});

test.each([
  ["no GPU", { DOUBLE_GPUS: "0" }, "finds no GPU"],
  ["no GPU of its own", { LOCAL_RANK: "4" }, "there is no GPU 4"],
])("a process with %s can compile, and its launch says why it fails", async (_, env, reason) => {
  expect(await runAlone("tryToLaunch", env)).toMatchObject({
    compiling: "ok",
    launching: { code: "ERR_DIST_BACKEND", message: expect.stringContaining(reason) },
  });
});

test("CUDA C with no NVRTC says what to install", async () => {
  const { compiling } = await runAlone(
    "tryToLaunch",
    {},
    { source: "__global__ void nothing() {}" },
  );
  expect(compiling.code).toBe("ERR_DIST_BACKEND");
  expect(compiling.message).toMatch(/RANKWISE_NVRTC_LIBRARY names .*absent.so .*conda install/);
});

test("NVRTC is looked for on the loader's path, then in conda, wheels and toolkits", () => {
  const files = [
    "conda/lib/libnvrtc.so.12",
    "venv/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13",
    "venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.11.2",
    "cuda-home/lib64/libnvrtc.so.12",
    "on-path/lib64/libnvrtc.so.13",
  ].map((file) => join(root, file));
  for (const file of files) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, "");
  }
  const paths = searchPaths(NVRTC, {
    CONDA_PREFIX: join(root, "conda"),
    VIRTUAL_ENV: join(root, "venv"),
    CUDA_HOME: join(root, "cuda-home"),
    PATH: join(root, "on-path", "bin"),
  });
  expect(paths.slice(0, 3)).toEqual(["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"]);
  expect(paths.filter((path) => path.startsWith(root))).toEqual(files);
});

test("CUDA C is compiled for the newest architecture that both NVRTC and the GPU have", () => {
  const known = Int32Array.of(75, 80, 90);
  expect([80, 86, 120].map((gpu) => architectureFor(gpu, known))).toEqual([80, 80, 90]);
  expect(() => architectureFor(70, known)).toThrow(
    /7.5 or later, but the GPU's is 7.0.*older NVRTC/,
  );
});
