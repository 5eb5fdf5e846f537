import { resultsOver } from "./buffers/run.js";
import { testBuffersOnEachNode } from "./buffers/suite.js";

testBuffersOnEachNode(() => resultsOver("shm"));
