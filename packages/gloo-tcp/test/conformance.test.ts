// The conformance suite in real processes, over shared memory and over TCP alone.
import { test } from "vitest";
import { checkConformance } from "./conformance/checks.js";

test.each([1, 2, 3])("%i ranks", (size) => checkConformance({ size }));
