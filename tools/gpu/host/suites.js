// The test suites. Each runs on a layout, and gives how many cases it ran and what was wrong.
import { runRanks } from "@rankwise/core/testing";

const inPackages = (path) => new URL(`../../../packages/${path}`, import.meta.url);

const onRanks = (results, faultsOf) =>
  results.flatMap((result, rank) => faultsOf(result).map((fault) => `rank ${rank}: ${fault}`));

const conformance = (args) => async (options) => {
  const module = inPackages("nccl/test/ranks/conformance.js");
  const results = await runRanks(module, { ...options, args });
  return { cases: results[0].cases, faults: onRanks(results, ({ faults }) => faults) };
};

async function gradients(options) {
  const results = await runRanks(inPackages("autograd/test/gradients/nccl-ranks.js"), options);
  const faultsOf = (checks) =>
    checks.filter(({ error }) => error).map(({ name, error }) => `${name}: ${error}`);
  return { cases: results[0].length, faults: onRanks(results, faultsOf) };
}

export const SUITES = {
  conformance: conformance({}),
  "conformance with host arrays and checkCalls off": conformance({
    tensors: "host",
    checkCalls: false,
  }),
  gradients,
};
