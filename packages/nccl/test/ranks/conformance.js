// One rank of a run of the conformance suite. It gives the number of cases and what was wrong, and
// tells each case's `{ faults, skipped }` under its name, so that a hang does not lose the earlier ones.
import { initProcessGroup } from "@rankwise/core";
import { CONFORMANCE_CASES, runConformance } from "@rankwise/core/testing";
import { nccl } from "@rankwise/nccl";
import { CUDA_PROFILE, HOST_PROFILE } from "../profile.js";

/** A stand-in for `group` that calls `onCall` before each of its methods. */
const watched = (group, onCall) =>
  new Proxy(group, {
    get: (_, key) =>
      typeof group[key] === "function" ? (...args) => (onCall(), group[key](...args)) : group[key],
  });

/** The suite finds no fault in a case that it leaves out, so a skip shows only in what the case did. */
function whySkipped(events, lacks) {
  if (lacks || (events.has("refused") && !events.has("accepted")))
    return "the backend refuses their calls";
  return events.has("called") ? undefined : "they do not apply to this backend or size";
}

export default async function ({
  args: { tensors = "cuda", checkCalls, withGloo, names = CONFORMANCE_CASES },
  tell,
}) {
  const cpu = withGloo ? [(await import("@rankwise/gloo-tcp")).glooTcp()] : [];
  const world = await initProcessGroup({
    backend: [...cpu, nccl({ checkCalls })],
    timeoutMs: 90_000,
  });
  const profile = tensors === "cuda" ? CUDA_PROFILE : HOST_PROFILE;
  const mayLack = (method) =>
    method === "probe" ? !withGloo : tensors === "cuda" && method.endsWith("Varying");
  const faultsOf = ({ faults, lacks }) =>
    lacks && !mayLack(lacks) ? [`it lacks ${lacks}`] : faults;
  const events = new Set();
  const group = watched(world, () => events.add("called"));
  const results = await runConformance(group, {
    ...profile,
    refuses(demand) {
      const isRefused = profile.refuses(demand);
      events.add(isRefused ? "refused" : "accepted");
      return isRefused;
    },
    only: (name) => names.includes(name),
    onResult(result) {
      void tell(result.name, {
        faults: faultsOf(result),
        skipped: whySkipped(events, result.lacks),
      });
      events.clear();
    },
  });
  await world.close();
  const faults = results.flatMap((result) =>
    faultsOf(result).map((fault) => `${result.name}: ${fault}`),
  );
  return { cases: results.length, faults };
}
