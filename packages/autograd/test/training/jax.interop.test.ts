// Averaging jax-js gradients, on a Node that is new enough for jax-js.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { declareChecks } from "../checks.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const { stdout } = await promisify(execFile)(
  outsideProgram("node", "node24"),
  [
    path("../../node_modules/@rankwise/launcher/bin/rankwise.js"),
    "run",
    "--nproc-per-node",
    "3",
    path("jax-ranks.js"),
  ],
  { timeout: 100_000 },
);
declareChecks(test, JSON.parse(stdout).all);
