// `rankwise doctor`, in projects whose backends are made up to say known things.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, Program, tempDir } from "./harness.js";

function doctorIn(backends: Record<string, string>) {
  const cwd = tempDir();
  for (const [name, source] of Object.entries(backends)) {
    const dir = join(cwd, "node_modules", "@rankwise", name);
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, "package.json"), `{ "exports": "./index.mjs" }`);
    writeFileSync(join(dir, "index.mjs"), source);
  }
  const env = { RANKWISE_TOKEN: "never-printed" };
  return new Program([process.execPath, BIN, "doctor"], { cwd, env }).result();
}

test("it reports what the project's own backends say", async () => {
  const { status, stdout } = await doctorIn({
    "gloo-tcp": `export const glooTcpInfo = () => ({ available: true, kernel: "abacus",
      cpuFeatures: ["beads", "rods"], sharedMemory: { available: false, reason: "full" }, singleCopy: true });`,
    nccl: `export const ncclInfo = () => ({ available: true, version: "2.1.0", devices: 8 });`,
  });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^FileStore addon +available$/m);
  expect(stdout).toMatch(/^CPU features +beads rods \(kernel: abacus\)$/m);
  expect(stdout).toMatch(/^Shared memory +unavailable: full, single-copy transfers$/m);
  expect(stdout).toMatch(/^NCCL +version 2.1.0, 8 GPUs$/m);
  expect(stdout).toContain("127.0.0.1/8");
  expect(stdout).not.toContain("never-printed");
});

test("a CPU backend that does not load is explained, and fails the check", async () => {
  const { status, stdout } = await doctorIn({ "gloo-tcp": `throw new Error("wrong ELF class");` });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^gloo-tcp addon +unavailable: wrong ELF class$/m);
});
