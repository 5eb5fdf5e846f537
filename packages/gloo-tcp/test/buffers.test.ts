// A call holds the memory of its arrays, and leaves no mark on their buffers.
import { describe } from "vitest";
import { resultsOver } from "./buffers/run.js";
import { testBuffers } from "rankwise-test-utils/buffers/suite";

describe.each(["shm", "tcp"])("over %s", (transport) => testBuffers(resultsOver(transport)));
