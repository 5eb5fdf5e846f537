// The wheel as it is installed.
import { cpSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { folderWith } from "rankwise-test-utils/folder";
import { outsideProgram } from "rankwise-test-utils/outside";
import { expect, test } from "vitest";
import { installed, run } from "./job.js";

const LIBRARY = "rankwise_torch/librankwise.so";
const INIT = `
import sys, torch
print("imported", sorted(name for name in sys.modules if name.startswith("rankwise")))
torch.distributed.init_process_group("rankwise", store=torch.distributed.HashStore(), rank=0, world_size=1)`;

test("it is for any Python on glibc 2.28, and its library needs and shows little", async () => {
  expect(basename(installed.wheel)).toMatch(
    /^rankwise_torch-[\d.]+-py3-none-manylinux_2_28_\w+\.whl$/,
  );
  const library = join(installed.env.PYTHONPATH, LIBRARY);
  const { stdout: dynamic } = await run(["readelf", "--dynamic", library]);
  expect(dynamic).toContain("libc.so.6");
  expect(dynamic).not.toMatch(/RPATH|RUNPATH|libstdc|libgcc/);
  const { stdout: symbols } = await run(["nm", "--dynamic", "--defined-only", library]);
  expect(symbols).toMatch(/^(\w+ T rankwise_\w+\n)+$/);
});

test("its description has no relative link, which would lead nowhere", async () => {
  const program =
    "import importlib.metadata as m; print(m.metadata('rankwise-torch')['description'])";
  const { stdout } = await run([installed.python, "-c", program]);
  expect(stdout).toContain("# rankwise-torch");
  expect(stdout).not.toMatch(/\]\((?!\w+:)/);
});

test.each(["0", "1"])("it needs no import, with PyTorch's autoload at %s", async (autoload) => {
  const env = { TORCH_DEVICE_BACKEND_AUTOLOAD: autoload };
  const { status, stdout, stderr } = await run([installed.python, "-c", INIT], env);
  expect(status, stderr).toBe(0);
  expect(stdout).toContain(autoload === "1" ? "imported ['rankwise_torch']" : "imported []");
});

test("an older PyTorch imports, and is told the version that it needs", async () => {
  const { stdout, stderr } = await run([outsideProgram("python", "pytorch-2.13"), "-c", INIT]);
  expect(stdout).toContain("imported");
  expect(stderr).toContain("the rankwise backend needs PyTorch 2.14 or later, but this is 2.13");
});

test("a damaged installation does not break `import torch`", async () => {
  const site = folderWith({});
  cpSync(installed.env.PYTHONPATH, site, { recursive: true });
  rmSync(join(site, LIBRARY));
  const { stdout, stderr } = await run([installed.python, "-c", INIT], { PYTHONPATH: site });
  expect(stdout).toContain("imported");
  expect(stderr).toContain(LIBRARY);
});
