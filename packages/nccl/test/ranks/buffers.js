// Host arrays' buffers have the same scenarios on both backends.
export * from "rankwise-test-utils/buffers/scenarios";
