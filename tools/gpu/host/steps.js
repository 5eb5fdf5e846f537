// Which cases run on which layout, and in what order.
import { CONFORMANCE_CASES, FAILURE_CASES } from "@rankwise/core/testing";
import { ONE_RANK, onEveryGpu, sharingOneGpu } from "./layouts.js";
import { FOR_ONE_RANK, FOR_SEVERAL_RANKS } from "./scenarios/index.js";
import { CONTENDERS, planUpTo } from "./timing.js";

/** @import { Layout } from "./layouts.js" */
/** @import { Options } from "./options.js" */
/** @import { PyTorch } from "./pytorch.js" */
/** @import { SUITES } from "./suites.js" */
/** @import { Row } from "./timing.js" */
/**
 * @typedef {object} Step
 * @property {string} title
 * @property {keyof typeof SUITES} suite
 * @property {Layout} layout
 * @property {readonly string[]} cases In the order that they run.
 * @property {{ checkCalls?: boolean, tensors?: "host", plan?: Row[], torch?: PyTorch }} args
 */

/** Ranks that share a GPU take turns on it, so each call takes milliseconds. */
const MAX_SHARED_CALLS = 10;

/** @type {(suite: Step["suite"], layout: Layout, cases: Step["cases"], args?: Step["args"]) => Step} */
function step(suite, layout, cases, args = {}) {
  const title = [
    suite,
    layout.title,
    args.tensors === "host" && "host arrays",
    args.checkCalls === false && "checkCalls off",
  ];
  return { title: title.filter(Boolean).join(", "), suite, layout, cases, args };
}

export const HOST_STEP = step("host", ONE_RANK, ["NCCL and the GPUs"]);

/** @type {(layout: Layout, options: Options) => Step} */
function timing(layout, { maxBytes, maxCalls, torch }) {
  const calls = layout.isShared ? Math.min(maxCalls, MAX_SHARED_CALLS) : maxCalls;
  return step("timing", layout, CONTENDERS, { plan: planUpTo(maxBytes, calls), torch });
}

/** @type {(cases: readonly string[], kind: "async" | "Sync") => string[]} */
const half = (cases, kind) => cases.filter((name) => name.endsWith(`(${kind})`));

/**
 * The most telling steps come first, in case time runs out. A communicator takes seconds to make,
 * so each layout that shares a GPU takes half of a suite.
 * @type {(gpus: number, options: Options) => Step[]}
 */
export function stepsFor(gpus, options) {
  const [two, three, four] = [sharingOneGpu(2), sharingOneGpu(3), sharingOneGpu(4)];
  const every = onEveryGpu(gpus);
  const scenarios = Object.keys(FOR_SEVERAL_RANKS);
  const unchecked = { checkCalls: false };
  const onHost = /** @type {const} */ ({ tensors: "host", checkCalls: false });
  return [
    step("scenarios", every, scenarios),
    step("scenarios", three, scenarios),
    step("scenarios", ONE_RANK, Object.keys(FOR_ONE_RANK)),
    step("conformance", every, CONFORMANCE_CASES),
    step("conformance", ONE_RANK, CONFORMANCE_CASES),
    timing(every, options),
    timing(ONE_RANK, options),
    step("scenarios", every, scenarios, unchecked),
    step("scenarios", four, scenarios, unchecked),
    step("conformance", three, half(CONFORMANCE_CASES, "async")),
    // The scenarios' faults strike async calls.
    step("failures", three, half(FAILURE_CASES, "Sync")),
    step("conformance", four, half(CONFORMANCE_CASES, "Sync"), unchecked),
    step("conformance", two, half(CONFORMANCE_CASES, "async"), onHost),
    step("gradients", every, ["the suite"]),
    step("gradients", three, ["the suite"]),
    timing(two, options),
  ];
}
