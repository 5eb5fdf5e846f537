// The order of transfers, in a simulation of ranks, messages and kernels: see rendezvous.cc.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SOURCE = readFileSync(here("../native/rendezvous.cc"), "utf8");
const folder = mkdtempSync(join(tmpdir(), "rankwise-rendezvous-"));
const [simulator, program] = [join(folder, "simulator.o"), join(folder, "simulate")];

const compile = (args, input) =>
  execFileSync(process.env.CXX ?? "c++", ["-std=c++20", "-O1", ...args], { input });

beforeAll(() => void compile(["-c", here("rendezvous.cc"), "-o", simulator]));
afterAll(() => rmSync(folder, { recursive: true }));

function simulatorOf(source) {
  compile([simulator, `-I${here("../native")}`, "-o", program, "-xc++", "-"], source);
  return (kind, count) => JSON.parse(execFileSync(program, [kind, `${count}`]));
}

test("no program hangs, and one that awaits each step needs no pair's communicator", () => {
  const simulate = simulatorOf(SOURCE);
  expect(simulate("every-peer", 300)).toEqual({
    hung: 0,
    outOfOrder: 0,
    pairs: 0,
    mostKernelsPerStep: 1,
  });
  expect(simulate("in-step", 500)).toMatchObject({ hung: 0, outOfOrder: 0, pairs: 0 });
  const { hung, outOfOrder, pairs } = simulate("overlapped", 1000);
  expect([hung, outOfOrder]).toEqual([0, 0]);
  expect(pairs).toBeGreaterThan(0);
});

test.each([
  ["launches under an open vote", "if (openVotes_ == 0) {", "{"],
  ["ignores the peer's collectives", "ours.collectives != theirs.collectives", "false"],
  ["votes below what it has scheduled", "scheduled_.rbegin()->first", "uint64_t{0}"],
])("it finds a rank that %s", (_, right, wrong) => {
  expect(SOURCE).toContain(right);
  const { hung, outOfOrder } = simulatorOf(SOURCE.replace(right, wrong))("overlapped", 300);
  expect(hung + outOfOrder).toBeGreaterThan(0);
});
