// Turns the training benchmark's times into table rows, and compares them with the targets.
import { defined } from "../../narrow.js";
import { figure, median } from "../statistics.js";
import { statusOf } from "../status.js";
import { BACKENDS } from "./jobs.js";

/** @import { Measurement } from "./jobs.js" */
/** @import { Workload } from "./workloads.js" */

const TARGETS = { overhead: 0.05, ranks: 2, speedUp: 1.8 };

/** Relative. Backends, and numbers of ranks, add in different orders. */
const LOSS_TOLERANCE = 1e-3;

/** @type {(measurement: Measurement) => string} */
function describe({ backend, ranks, mode }) {
  const ways = {
    plain: ranks > 1 ? "no exchange" : "plain Adam",
    wrapped: backend === "torch" ? "DistributedDataParallel" : "distributedOptimizer",
    sharded: "shardState",
  };
  return `${BACKENDS[backend].title}, ${ranks} rank${ranks > 1 ? "s" : ""}, ${ways[mode]}`;
}

/**
 * How many times as quick as one plain rank of the same backend. Each step is compared with the plain
 * step of the same turn.
 * @type {(measurement: Measurement, all: Measurement[]) => number}
 */
function speedUp({ backend, times }, all) {
  const plain = all.find(
    (other) => other.backend === backend && other.ranks === 1 && other.mode === "plain",
  );
  return median(times.map((time, turn) => defined(plain?.times[turn]) / time));
}

/**
 * Throws unless all trained the same model, and all of ours to the same loss.
 * @param {Measurement[]} measurements
 */
export function assertSameTraining(measurements) {
  const reference = measurements.find(({ loss }) => loss !== undefined) ?? defined(measurements[0]);
  for (const measurement of measurements) {
    const { parameters, loss } = measurement;
    /** @type {(what: "parameters" | "loss") => Error} */
    const differs = (what) =>
      new Error(
        `${what}: ${measurement[what]} for "${describe(measurement)}", ` +
          `but ${reference[what]} for "${describe(reference)}"`,
      );
    if (parameters !== reference.parameters) throw differs("parameters");
    if (loss === undefined) continue;
    if (!(Math.abs(loss / Number(reference.loss) - 1) < LOSS_TOLERANCE)) throw differs("loss");
  }
}

/** @type {(measurements: Measurement[]) => Record<string, string>[]} */
export const timeRows = (measurements) =>
  measurements.map((measurement) => {
    const { times, loss } = measurement;
    return {
      Setup: describe(measurement),
      "Step, ms": figure(median(times)),
      Range: `${figure(Math.min(...times))} to ${figure(Math.max(...times))}`,
      "Speed-up": `${speedUp(measurement, measurements).toFixed(2)}×`,
      "Last loss": loss?.toFixed(4) ?? "",
    };
  });

/** @type {(workload: Workload, measurements: Measurement[]) => Record<string, string>[]} */
export function targetRows({ title, batch, shouldScale }, measurements) {
  const wrapped = measurements.filter((c) => c.backend !== "torch" && c.mode === "wrapped");
  return wrapped.flatMap((measurement) => {
    /** @type {(target: string, measured: string, isMet: boolean) => Record<string, string>} */
    const row = (target, measured, isMet) => ({
      Model: `${title}, batch ${batch}`,
      Backend: BACKENDS[measurement.backend].title,
      Target: target,
      Measured: measured,
      Status: statusOf(isMet),
    });
    const ratio = speedUp(measurement, measurements);
    if (measurement.ranks === 1) {
      const overhead = 1 / ratio - 1;
      const target = `The wrapper adds under ${100 * TARGETS.overhead}%`;
      return [row(target, `${(100 * overhead).toFixed(1)}%`, overhead < TARGETS.overhead)];
    }
    if (!shouldScale || measurement.ranks !== TARGETS.ranks) return [];
    const target = `${TARGETS.ranks} ranks are at least ${TARGETS.speedUp}× one`;
    return [row(target, `${ratio.toFixed(2)}×`, ratio >= TARGETS.speedUp)];
  });
}
