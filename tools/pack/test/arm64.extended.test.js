// Builds the published sources for arm64 as an install would, and runs them under an emulator.
import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { pack, projectWith } from "./user.js";

const NATIVE = ["store", "gloo-tcp", "nccl"];

test("the addons build with no warning, and give right results", { timeout: 600_000 }, async () => {
  const tarball = await pack();
  const project = await projectWith(["core", ...NATIVE].map(tarball));
  const CXX = outsideProgram("aarch64-linux-gnu-g++");
  const build = (name) =>
    project.run(["npm", "run", "build:native", "--prefix", `node_modules/@rankwise/${name}`], {
      CXX,
    });
  for (const output of await Promise.all(NATIVE.map(build))) expect(output).not.toMatch(/warning:/);

  cpSync(new URL("every-addon.js", import.meta.url), project.at("main.js"));
  const emulator = [outsideProgram("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu"];
  const report = await project.run([...emulator, outsideProgram("node", "node-arm64"), "main.js"]);
  expect(JSON.parse(report)).toMatchObject({
    arch: "arm64",
    kernel: "neon",
    nccl: expect.not.stringContaining("addon"),
    faults: [],
  });
});
