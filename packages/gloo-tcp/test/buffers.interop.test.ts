import { resultsOver } from "./buffers/run.js";
import { testBuffersOnEachNode } from "rankwise-test-utils/buffers/suite";

testBuffersOnEachNode(() => resultsOver("shm"));
