// Starts the longest test files first, so that none is left to run alone at the end.
import { BaseSequencer } from "vitest/node";

/** @import { TestSpecification } from "vitest/node" */

/** In this order. The wheel's tests need the first one's engine. */
const LONGEST = [
  "prebuilds.interop",
  "networks.interop",
  "ucx-networks.interop",
  "nccl-host",
  "git.interop",
  "distributed-suite.interop",
  "scenarios.interop",
  "digits.interop",
  "simulation.extended",
  "bundle.extended",
  "sanitizers.extended",
  "conformance.extended",
  "arm64.extended",
  "large-objects.extended",
  "digits.extended",
  "chaos.extended",
];

/** @type {(file: TestSpecification) => number} */
function rankOf({ moduleId }) {
  const rank = LONGEST.findIndex((name) => moduleId.includes(`/${name}`));
  return rank < 0 ? LONGEST.length : rank;
}

/** With no times from an earlier run, as in CI, vitest goes by a file's length alone. */
export class LongestFirst extends BaseSequencer {
  /**
   * @override
   * @param {TestSpecification[]} files
   */
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}
