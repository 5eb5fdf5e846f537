// The digit classifier's CNN on tfjs-node.
import { test } from "vitest";
import { tfjsNodeEnv } from "rankwise-test-utils/tfjs-node";
import { checkCnn } from "./cnn.js";

test(
  "on tfjs-node the CNN survives a kill bit for bit, and reaches 97% on 3 ranks",
  () => checkCnn("node", 3, tfjsNodeEnv()),
  400_000,
);
