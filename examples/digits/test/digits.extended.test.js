// The digit classifier's CNN on wasm.
import { test } from "vitest";
import { checkCnn } from "./cnn.js";

test(
  "on wasm the CNN survives a kill bit for bit, and reaches 97% on 2 ranks",
  () => checkCnn("wasm", 2),
  400_000,
);
