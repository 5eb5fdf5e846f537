// The backward rules over the NCCL backend, on the doubles of CUDA and NCCL.
import { runRanks } from "@rankwise/core/testing";
import { test } from "vitest";
import { doublesEnv } from "rankwise-test-utils/nccl-doubles";
import { declareChecks } from "../checks.js";

const ranks = new URL("nccl-ranks.js", import.meta.url);
declareChecks(test, await runRanks(ranks, { size: 3, env: await doublesEnv() }));
