// The callback that ends each epoch of `model.fit()` together on all ranks.
import type { ProcessGroup } from "@rankwise/core";
import { averageMetrics, checkSamples } from "../../data-parallel/average.js";
import { checkNoOtherOptions } from "../../errors.js";
import { warnOnce } from "../../warn.js";
import type { Model } from "./model.js";
import { validationOf } from "./validation.js";

type Logs = Record<string, number>;

export interface FitCallbackOptions {
  /** This rank's weight in the `val_` metrics. Defaults to the same for all ranks. */
  validationSamples?: number | undefined;
}

export interface FitCallback {
  /** Counts the batch's samples, by which this rank's metrics are weighted. */
  onBatchEnd(batch: number, logs?: Logs): void;
  /** Joins, and averages `logs`. Gives a Promise only if it has to validate again on a dataset. */
  onEpochEnd(epoch: number, logs?: Logs): void | Promise<void>;
}

const isValidation = (name: string) => name.startsWith("val_");

const pick = (logs: Logs, validation: boolean) =>
  Object.fromEntries(Object.entries(logs).filter(([name]) => isValidation(name) === validation));

/** `group` gives the optimizer's current one, and `join` tells whether it updated the weights. */
export function fitCallback(
  group: () => ProcessGroup,
  model: Model | undefined,
  join: () => boolean,
  { validationSamples = 1, ...others }: FitCallbackOptions,
): FitCallback {
  checkNoOtherOptions("fitCallback", others);
  checkSamples(validationSamples);
  let samples = 0;

  // The history and later callbacks read this same object.
  function average(logs: Logs): void {
    Object.assign(
      logs,
      averageMetrics(group(), pick(logs, false), { samples }),
      averageMetrics(group(), pick(logs, true), { samples: validationSamples }),
    );
    samples = 0;
  }

  const callback: FitCallback = {
    onBatchEnd(_, logs) {
      samples += logs?.size ?? 1;
    },
    onEpochEnd(_, logs = {}) {
      const isStale = join() && Object.keys(logs).some(isValidation);
      const fresh = isStale ? validationOf(model)?.() : {};
      if (fresh instanceof Promise) return fresh.then((own) => average(Object.assign(logs, own)));
      if (!fresh) {
        warnOnce(
          callback,
          `rank ${group().rank} validated before the epoch's last update, so the val_ metrics are not those ` +
            "of the final weights: give distributedOptimizer the { model } that is being fitted",
        );
      }
      return average(Object.assign(logs, fresh));
    },
  };
  return callback;
}
