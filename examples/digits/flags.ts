// The example's command line.
import { parseArgs } from "node:util";
import { BACKENDS } from "./backends.ts";
import { RECIPES } from "./models.ts";
import type { Recipe } from "./models.ts";

interface Flags {
  recipe: Recipe;
  useBackend: () => Promise<void>;
  epochs: number;
  /** Where checkpoints go. Without it, none is saved. */
  folder: string | undefined;
}

function choose<T>(flag: string, name: string, choices: Record<string, T>): T {
  if (Object.hasOwn(choices, name)) return choices[name];
  throw new RangeError(`--${flag} must be ${Object.keys(choices).join(" or ")}, but is "${name}"`);
}

export function readFlags(): Flags {
  const { values } = parseArgs({
    options: {
      model: { type: "string", default: "mlp" },
      backend: { type: "string", default: "wasm" },
      epochs: { type: "string" },
      "checkpoint-dir": { type: "string" },
    },
  });
  const recipe = choose("model", values.model, RECIPES);
  const useBackend = choose("backend", values.backend, BACKENDS);
  const epochs = values.epochs ?? `${recipe.epochs}`;
  if (!/^[1-9]\d*$/.test(epochs)) {
    throw new RangeError(`--epochs must be a whole number above 0, but is "${epochs}"`);
  }
  // The launcher's scratch folder outlives restarts, but not the job, and other hosts cannot see it.
  const { RANKWISE_SCRATCH_DIR, LOCAL_WORLD_SIZE, WORLD_SIZE } = process.env;
  const scratch = LOCAL_WORLD_SIZE === WORLD_SIZE ? RANKWISE_SCRATCH_DIR : undefined;
  const folder = values["checkpoint-dir"] ?? scratch;
  return { recipe, useBackend, epochs: Number(epochs), folder };
}
