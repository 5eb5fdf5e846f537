// Host arrays' buffers have the same scenarios on both backends.
export * from "../../../gloo-tcp/test/buffers/scenarios.js";
