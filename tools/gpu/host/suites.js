// The test suites. Each runs on a layout, and gives how many cases it ran and what was wrong.
import { runFailureConformance, runRanks } from "@rankwise/core/testing";
import { defined } from "../../narrow.js";

/** @import { Launch } from "./layouts.js" */
/** @typedef {{ cases: number, faults: string[] }} SuiteResult */
/** @typedef {(launch: Launch) => Promise<SuiteResult>} Suite */
/** @typedef {{ name: string, error?: string }} GradientCheck */

/** @type {(path: string) => URL} */
const inPackages = (path) => new URL(`../../../packages/${path}`, import.meta.url);

/** @type {<Result>(results: Result[], faultsOf: (result: Result) => string[]) => string[]} */
const onRanks = (results, faultsOf) =>
  results.flatMap((result, rank) => faultsOf(result).map((fault) => `rank ${rank}: ${fault}`));

/** @type {(args: { tensors?: "host", checkCalls?: boolean }) => Suite} */
const conformance = (args) => async (launch) => {
  const module = inPackages("nccl/test/ranks/conformance.js");
  /** @type {SuiteResult[]} */
  const results = await runRanks(module, { ...launch, args });
  return { cases: defined(results[0]).cases, faults: onRanks(results, ({ faults }) => faults) };
};

/** @type {Suite} */
async function gradients(launch) {
  /** @type {GradientCheck[][]} */
  const results = await runRanks(inPackages("autograd/test/gradients/nccl-ranks.js"), launch);
  /** @type {(checks: GradientCheck[]) => string[]} */
  const faultsOf = (checks) =>
    checks.filter(({ error }) => error).map(({ name, error }) => `${name}: ${error}`);
  return { cases: defined(results[0]).length, faults: onRanks(results, faultsOf) };
}

/**
 * It starts three ranks, whatever the launch's size.
 * @type {Suite}
 */
export async function failures({ env, timeoutMs }) {
  const backend = inPackages("nccl/test/ranks/backend.js");
  const results = await runFailureConformance(backend, { env, timeoutMs });
  const faults = results.flatMap(({ name, faults }) => faults.map((fault) => `${name}: ${fault}`));
  return { cases: results.length, faults };
}

/** @type {Record<string, Suite>} */
export const SUITES = {
  conformance: conformance({}),
  "conformance with host arrays and checkCalls off": conformance({
    tensors: "host",
    checkCalls: false,
  }),
  gradients,
};
