// Lengths around every size at which the engine changes what it does, with strides and splits.
import { test } from "vitest";
import { checkBoundaries } from "./conformance/checks.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

test.each([
  [2, 150],
  [3, 150],
  [4, 60],
])("%i ranks", (size, samples) => checkBoundaries({ size }, samples, SMALL_SIZES));
