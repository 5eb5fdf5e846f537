// Data-parallel training over 1,000 steps.
import { runRanks } from "@rankwise/core/testing";
import { test } from "vitest";
import { declareChecks } from "../checks.js";

const ranks = new URL("ranks.js", import.meta.url);
declareChecks(test, await runRanks(ranks, { size: 2, name: "endurance" }));
