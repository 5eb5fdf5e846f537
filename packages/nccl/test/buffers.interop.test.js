import { testBuffersOnEachNode } from "../../gloo-tcp/test/buffers/suite.js";
import { scenarios } from "./run.js";

testBuffersOnEachNode(() => scenarios("buffers", { size: 2 }));
