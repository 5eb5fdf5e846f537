// One rank of a run of the conformance suite. It gives the number of cases and what was wrong.
import { initProcessGroup } from "@rankwise/core";
import { CONFORMANCE_CASES, runConformance } from "@rankwise/core/testing";
import { nccl } from "@rankwise/nccl";
import { CUDA_PROFILE, HOST_PROFILE } from "../profile.js";

export default async function ({
  args: { tensors = "cuda", checkCalls, withGloo, names = CONFORMANCE_CASES },
}) {
  const cpu = withGloo ? [(await import("@rankwise/gloo-tcp")).glooTcp()] : [];
  const world = await initProcessGroup({
    backend: [...cpu, nccl({ checkCalls })],
    timeoutMs: 90_000,
  });
  const results = await runConformance(world, {
    ...(tensors === "cuda" ? CUDA_PROFILE : HOST_PROFILE),
    only: (name) => names.includes(name),
  });
  await world.close();
  const faults = results.flatMap(({ name, faults }) => faults.map((fault) => `${name}: ${fault}`));
  return { cases: results.length, faults };
}
