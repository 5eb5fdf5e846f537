// Data-parallel training on three ranks, on TensorFlow.js's wasm and cpu backends.
import { runRanks } from "@rankwise/core/testing";
import { test } from "vitest";
import { declareChecks } from "../checks.js";

declareChecks(test, await runRanks(new URL("ranks.js", import.meta.url), { size: 3 }));
