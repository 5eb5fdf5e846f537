// Inputs that other collectives libraries get wrong, each reduced to a small case.
import { testPitfalls } from "./conformance/sized-tests.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

testPitfalls(SMALL_SIZES);
