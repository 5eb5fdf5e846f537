// The callback that ends each epoch of `model.fit()` together on all ranks.
import type { ProcessGroup } from "@rankwise/core";
import { averageMetrics, checkSamples } from "../../data-parallel/average.js";
import { checkNoOtherOptions } from "../../errors.js";

type Logs = Record<string, number>;

export interface FitCallbackOptions {
  /** This rank's weight in the `val_` metrics. Defaults to the same for all ranks. */
  validationSamples?: number | undefined;
}

export interface FitCallback {
  onBatchEnd(batch: number, logs?: Logs): void;
  onEpochEnd(epoch: number, logs?: Logs): void;
}

export function fitCallback(
  group: ProcessGroup,
  join: () => void,
  { validationSamples = 1, ...others }: FitCallbackOptions,
): FitCallback {
  checkNoOtherOptions("fitCallback", others);
  checkSamples(validationSamples);
  let samples = 0;
  return {
    onBatchEnd(_, logs) {
      samples += logs?.size ?? 1;
    },
    onEpochEnd(_, logs = {}) {
      join();
      const training: Logs = {};
      const validation: Logs = {};
      for (const [name, value] of Object.entries(logs)) {
        (name.startsWith("val_") ? validation : training)[name] = value;
      }
      // The history and later callbacks read this same object.
      Object.assign(
        logs,
        averageMetrics(group, training, { samples }),
        averageMetrics(group, validation, { samples: validationSamples }),
      );
      samples = 0;
    },
  };
}
