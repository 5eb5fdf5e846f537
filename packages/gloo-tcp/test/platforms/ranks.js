// Rank functions for the tests of where the backend runs, and of which versions go together.
import { readFileSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { runConformance } from "@rankwise/core/testing";
import { glooTcp, glooTcpInfo } from "@rankwise/gloo-tcp";
import { onEachTransport } from "../conformance/ranks.js";

export const onPosix = () =>
  onEachTransport(async (world) => ({
    failed: (await runConformance(world)).filter(({ faults }) => faults.length > 0),
    singleCopy: glooTcpInfo().singleCopy,
    // Only shm_open gives the memory a name.
    named:
      process.platform === "linux" &&
      readFileSync("/proc/self/maps", "utf8").includes("/rankwise-"),
  }));

/** The last rank says that it speaks the next version of the wire protocol. */
export function fromAnotherRelease({ rank, size }) {
  const backend = glooTcp();
  const connect = (context) => {
    const exchange = (key, text) => {
      const card = JSON.parse(text);
      if (rank === size - 1) card.wireVersion++;
      return context.exchange(key, JSON.stringify(card));
    };
    return backend.connect({ ...context, exchange });
  };
  return initProcessGroup({ backend: { ...backend, connect } });
}
