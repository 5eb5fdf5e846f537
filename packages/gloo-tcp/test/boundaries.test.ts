// Lengths around every size at which the engine changes what it does, with strides and splits.
import { test } from "vitest";
import { checkBoundaries } from "./conformance/checks.js";

test.each([2, 3])("%i ranks", (size) => checkBoundaries({ size }, 150));
