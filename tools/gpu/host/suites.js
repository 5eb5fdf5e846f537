// What a step can run. A suite reports once for each of the step's cases, and throws if it cannot go on.
import { spawnSync } from "node:child_process";
import { runFailureConformance, runRanks, startRanks } from "@rankwise/core/testing";
import { ncclInfo } from "@rankwise/nccl";
import { defined } from "../../narrow.js";
import { ranksOf } from "./layouts.js";
import { describePyTorch, timePyTorch } from "./pytorch.js";

/** @import { Result } from "./report.js" */
/** @import { Step } from "./steps.js" */
/** @typedef {(step: Step, report: (...results: Result[]) => void) => Promise<void>} Suite */
/** @typedef {Pick<Result, "faults" | "skipped"> & { dies?: boolean }} Finding One rank's, of one case. */
/** @typedef {{ version: string, devices: number, gpus: string }} Host */

/** @type {(path: string) => URL} */
const inPackages = (path) => new URL(`../../../packages/${path}`, import.meta.url);

/**
 * A case was skipped only if no rank took part in it.
 * @type {(name: string, byRank: Finding[]) => Result}
 */
const combine = (name, byRank) => ({
  name,
  faults: byRank.flatMap(({ faults }, rank) => faults.map((fault) => `rank ${rank}: ${fault}`)),
  skipped: byRank.every(({ skipped }) => skipped) ? byRank[0]?.skipped : undefined,
});

/**
 * For a module whose ranks tell a `Finding` under each case's name.
 * @type {(module: URL) => Suite}
 */
const caseByCase =
  (module) =>
  async ({ layout, cases, args }, report) => {
    const job = await startRanks(module, { ...ranksOf(layout), args: { ...args, names: cases } });
    /** @type {Finding[]} */
    let findings = [];
    for (const name of cases) {
      const told = job.ranks.map((rank) => /** @type {Promise<Finding>} */ (rank.heard(name)));
      findings = await Promise.all(told).catch(
        // results() rejects too, and with what every rank saw.
        (/** @type {unknown} */ error) => job.results().then(() => Promise.reject(error)),
      );
      report(combine(name, findings));
    }
    const living = (await job.outcomes()).filter(({ rank }) => !findings[rank]?.dies);
    if (living.some(({ returned, exitCode }) => !returned || exitCode !== 0)) await job.results();
  };

/** @type {Suite} */
async function failures({ layout, cases }, report) {
  await runFailureConformance(inPackages("nccl/test/ranks/backend.js"), {
    ...ranksOf(layout),
    only: (name) => cases.includes(name),
    onResult: report,
  });
}

/**
 * Its checks have no names until they have run, so they are one case with many results.
 * @type {Suite}
 */
async function gradients({ layout }, report) {
  /** @type {{ name: string, error?: string }[][]} */
  const byRank = await runRanks(
    inPackages("autograd/test/gradients/nccl-ranks.js"),
    ranksOf(layout),
  );
  // Ranks in sub-groups of different sizes run different checks.
  const names = new Set(byRank.flat().map(({ name }) => name));
  const results = [...names].map((name) => {
    const errors = byRank.map((checks) => checks.find((check) => check.name === name)?.error);
    return combine(
      name,
      errors.map((error) => ({ faults: error ? [error] : [] })),
    );
  });
  const leftOut = { name: "known values", faults: [], skipped: "they are those of 3 ranks" };
  report(...results, ...(layout.size === 3 ? [] : [leftOut]));
}

/** @type {Suite} */
async function timing({ layout, cases, args }, report) {
  const [plan, torch] = [defined(args.plan), defined(args.torch)];
  for (const name of cases) {
    if (name === "PyTorch") {
      const { version, reason } = await describePyTorch(torch);
      const value = version && { version, byRank: await timePyTorch(torch, layout, plan) };
      report({ name, faults: [], value, skipped: reason && `--python cannot run it (${reason})` });
    } else {
      const byRank = await runRanks(new URL("timing-rank.js", import.meta.url), {
        ...ranksOf(layout),
        args: { plan, checkCalls: name === "checkCalls on" },
      });
      report({ name, faults: [], value: { byRank } });
    }
  }
}

/** @type {() => string} */
function describeGpus() {
  const query = ["--query-gpu=name,driver_version", "--format=csv,noheader"];
  const { status, stdout } = spawnSync("nvidia-smi", query, { encoding: "utf8" });
  if (status === 0) return stdout.trim().replaceAll("\n", "; ");
  return "nvidia-smi lists none, so do not take these for results of a GPU";
}

/** @type {Suite} */
async function host({ cases }, report) {
  const { version, devices, reason } = ncclInfo();
  if (reason) throw new Error(reason);
  report({ name: cases.join(), faults: [], value: { version, devices, gpus: describeGpus() } });
}

export const SUITES = {
  host,
  scenarios: caseByCase(new URL("scenarios/rank.js", import.meta.url)),
  conformance: caseByCase(inPackages("nccl/test/ranks/conformance.js")),
  failures,
  gradients,
  timing,
};
