// The same inputs go to real PyTorch and to Rankwise, and the same bytes come out.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual, promisify } from "node:util";
import { runRanks } from "@rankwise/core/testing";
import { expect, onTestFinished, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { callsFor } from "./pytorch/calls.js";

const path = (name) => fileURLToPath(new URL(`pytorch/${name}`, import.meta.url));

async function runPyTorch(size, calls) {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-pytorch-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "calls.json");
  writeFileSync(file, JSON.stringify(calls));
  await promisify(execFile)(
    outsideProgram("torchrun", "pytorch"),
    ["--standalone", `--nproc-per-node=${size}`, path("rank.py"), file],
    { env: { ...process.env, GLOO_SOCKET_IFNAME: "lo" }, timeout: 100_000 },
  );
  const read = (_, rank) => JSON.parse(readFileSync(join(folder, `${rank}.json`), "utf8"));
  return Array.from({ length: size }, read);
}

test.each([2, 3])("%i ranks: every method, dtype and op that PyTorch has", async (size) => {
  const calls = callsFor(size);
  const theirs = await runPyTorch(size, calls);
  const ours = await runRanks(path("rank.js"), { size, args: calls });

  const differences = ours.flatMap(({ shm, tcp }, rank) =>
    calls.flatMap(({ method, dtype, op, root, inputs }, index) => {
      // PyTorch's reduce leaves partial sums in the other ranks' tensors.
      const expected = method === "reduce" && rank !== root ? inputs[rank] : theirs[rank][index];
      const agree = isDeepStrictEqual([shm[index], tcp[index]], [expected, expected]);
      return agree ? [] : `rank ${rank}, call ${index}: ${method} of ${dtype}, ${op}`;
    }),
  );
  expect(differences).toEqual([]);
});
