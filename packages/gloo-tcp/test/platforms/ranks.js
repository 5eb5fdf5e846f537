// Rank functions for the tests of where the backend runs, and of which versions go together.
import { readFileSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { runConformance } from "@rankwise/core/testing";
import { glooTcp, glooTcpInfo } from "@rankwise/gloo-tcp";
import { onEachTransport } from "../conformance/ranks.js";

export const onPosix = () =>
  onEachTransport(async (world) => {
    const failed = (await runConformance(world)).filter(({ faults }) => faults.length > 0);
    // Only shm_open gives the memory a name.
    const named =
      process.platform === "linux" &&
      readFileSync("/proc/self/maps", "utf8").includes("/rankwise-");
    // A peer's closing unmaps the memory, so no rank may close before all have looked.
    await world.barrier();
    return { failed, singleCopy: glooTcpInfo().singleCopy, named };
  });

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
