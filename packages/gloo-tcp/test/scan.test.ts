// scan within one team and just beyond it, around the size of its pieces.
import { testScans } from "./conformance/scan-tests.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

const settings = [{ transport: "shm" }, { transport: "tcp" }, { transport: "shm", hosts: "abac" }];

testScans({ settings, sizes: [8, 10], pieces: 3 }, { env: SMALL_SIZES.env });
