// CudaKernel with the real NVRTC, which needs no GPU. What it writes runs on the driver's double.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { outsidePrefix, outsideProgram } from "rankwise-test-utils/outside";
import { run } from "./run.js";

const PREFIX = outsidePrefix("cuda");
const NVRTC = join(PREFIX, "lib", "libnvrtc.so.12");

const folder = mkdtempSync(join(tmpdir(), "rankwise-nvrtc-"));
afterAll(() => rmSync(folder, { recursive: true }));

// The loader stops at a broken file, which hides whatever this host has installed.
for (const file of ["libcuda.so.1", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"]) {
  writeFileSync(join(folder, file), "no library");
}
const NO_DRIVER = { LD_LIBRARY_PATH: folder };

async function withNvrtc(name, { env, ...args } = {}) {
  const options = { size: 1, name, args, env: { RANKWISE_NVRTC_LIBRARY: NVRTC, ...env } };
  return (await run("nvrtc", options))[0];
}

function assemble(ptx) {
  const [input, output] = [join(folder, "kernel.ptx"), join(folder, "kernel.cubin")];
  writeFileSync(input, ptx);
  const flags = ["--warning-as-error", "--gpu-name=sm_90", `--output-file=${output}`];
  execFileSync(outsideProgram("ptxas", "cuda"), [...flags, input]);
}

describe("with no driver", () => {
  test("NVRTC is found in a conda prefix, and ptxas assembles what it writes", async () => {
    const env = { ...NO_DRIVER, RANKWISE_NVRTC_LIBRARY: undefined, CONDA_PREFIX: PREFIX };
    const ptx = await withNvrtc("compile", { env });
    expect(ptx).toMatch(/\.target sm_52.*\.entry \w+saxpy/s);
    assemble(ptx);
  });

  test.each([
    [
      "a mistake in the source",
      { source: "__global__ void saxpy() {\n  x = 1;\n}" },
      /saxpy does not compile:\nkernel.cu\(2\): error: identifier "x" is undefined/,
    ],
    ["a name that is not there", { name: "daxpy" }, /identifier "daxpy" is undefined/],
    ["a template with no arguments", { name: "scale" }, /which instance of function template/],
  ])("%s gives NVRTC's log", async (_, args, log) => {
    expect(await withNvrtc("compile", { env: NO_DRIVER, ...args })).toMatchObject({
      code: "ERR_DIST_INVALID_ARGUMENT",
      message: expect.stringMatching(log),
    });
  });

  test("NVRTC gets the builtins beside it, even if it would not look there", async () => {
    // As in CUDA 13's wheel. Ours looks in $ORIGIN, so this copy has that misspelt.
    const wheel = join(folder, "wheel");
    const [library, builtins] = [readFileSync(NVRTC), "libnvrtc-builtins.so.12.9"];
    library.write("$NOWHER", library.indexOf("$ORIGIN"));
    mkdirSync(wheel);
    writeFileSync(join(wheel, "libnvrtc.so.12"), library);
    const env = { ...NO_DRIVER, RANKWISE_NVRTC_LIBRARY: join(wheel, "libnvrtc.so.12") };
    expect(await withNvrtc("compile", { env })).toMatchObject({
      code: "ERR_DIST_BACKEND",
      message: expect.stringContaining(`failed to open ${builtins}`),
    });
    symlinkSync(join(PREFIX, "lib", builtins), join(wheel, builtins));
    expect(await withNvrtc("compile", { env })).toContain(".entry");
  });
});

describe("on the driver's double", () => {
  test("the PTX is for the GPU's compute capability", async () => {
    expect(await withNvrtc("compile")).toContain(".target sm_90");
  });

  test("plain, template, namespaced and extern C kernels run", async () => {
    expect(await withNvrtc("launchSamples")).toEqual({
      saxpy: [1.5, 3, 4.5],
      float: [2, 4, 6],
      double: [0.1, 0.2, 3 * 0.1],
      int: [-2, -4, -6],
      plot: [-14],
      locate: [0, 1, 10, 11, 100, 101, 110, 111],
    });
  });
});

test("ptxas assembles the unit tests' hand-written PTX", () => {
  assemble(readFileSync(new URL("kernels/probes.ptx", import.meta.url)));
});
