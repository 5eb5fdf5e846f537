// Mappings, layers, recomputation, pipelines and checkpoints, on real ranks.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runRanks } from "@rankwise/core/testing";
import { test } from "vitest";
import { declareChecks } from "../checks.js";

const folder = await mkdtemp(join(tmpdir(), "rankwise-checkpoints-"));
try {
  const options = { size: 4, args: folder, execArgv: ["--expose-gc"] };
  declareChecks(test, await runRanks(new URL("ranks.js", import.meta.url), options));
} finally {
  await rm(folder, { recursive: true });
}
