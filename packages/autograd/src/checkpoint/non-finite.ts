// NaN and infinite values in a save, which mostly mean that training has diverged.
import { join } from "node:path";
import { total } from "../rules/shapes.js";
import type { Manifest, StoredTensor } from "./manifest.js";

export function countNonFinite(values: Float32Array): number {
  let count = 0;
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) count++;
  return count;
}

const countIn = ({ blocks }: StoredTensor) => total(blocks.map(({ nonFinite = 0 }) => nonFinite));

export const nonFiniteCount = ({ tensors }: Manifest): number =>
  total(Object.values(tensors).map(countIn));

export const nonFiniteTensors = ({ tensors }: Manifest): string[] =>
  Object.keys(tensors).filter((name) => countIn(tensors[name]!) > 0);

/**
 * The save to go back to, of some that are listed newest first: the last finite one. A model with a mask
 * of -Infinity has none, so in general it is the last of those with the fewest such values.
 */
export function bestFallback(saves: readonly Manifest[]): Manifest | undefined {
  const counts = saves.map(nonFiniteCount);
  return saves[counts.indexOf(Math.min(...counts))];
}

/** For a warning: what is wrong with the save at `path`, and what else `folder` has. */
export function describeNonFinite(
  path: string,
  [first, ...others]: readonly string[],
  folder: string,
  saves: readonly Manifest[],
): string {
  const more = others.length > 0 ? ` and ${others.length} more of its tensors` : "";
  const problem = `${path} has NaN or infinite values in "${first}"${more}`;
  const best = bestFallback(saves);
  const fallback = best && join(folder, best.save);
  if (best && nonFiniteCount(best) === 0) {
    return `${problem}. The last finite save is ${fallback}`;
  }
  const fewest = fallback && fallback !== path ? `. ${fallback} has the fewest such values` : "";
  return `${problem}. There is no finite save in ${folder}${fewest}`;
}
