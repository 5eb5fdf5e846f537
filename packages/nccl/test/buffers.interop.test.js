import { testBuffersOnEachNode } from "rankwise-test-utils/buffers/suite";
import { scenarios } from "./run.js";

testBuffersOnEachNode(() => scenarios("buffers", { size: 2 }));
