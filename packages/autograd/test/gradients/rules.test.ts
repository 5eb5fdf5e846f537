// The backward rules in float64, against finite differences of the summed loss.
import { runRanks } from "@rankwise/core/testing";
import { test } from "vitest";
import { declareChecks } from "../checks.js";

const ranks = new URL("ranks.js", import.meta.url);
declareChecks(test, await runRanks(ranks, { size: 3, name: "suite" }));
