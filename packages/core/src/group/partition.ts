// Works out the members of sub-groups. Ranks here are relative to the parent.
import { createHash } from "node:crypto";
import { checkIsObject, checkTimeout } from "../calls/options.js";
import { checkRank } from "../calls/request.js";
import type { OptionWarnings } from "../calls/warnings.js";
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import { elementCount, rowMajorStrides } from "../tensor/layout.js";

export interface GroupOptions {
  /** The default of the new group's calls. Its parent's unless given. */
  timeoutMs?: number | undefined;
}

export interface SplitOptions extends GroupOptions {
  /** Ranks of one color form a group. `null` joins none. */
  color: number | null;
  /** Orders a group's members, with ties in the parent's order. */
  key?: number | undefined;
}

/** An id that the members can each work out alone, from `purpose` and the parent's id. */
export function childId(parent: bigint, purpose: string): bigint {
  return createHash("sha256").update(`${parent}/${purpose}`).digest().readBigUInt64LE();
}

export function checkMembers(size: number, ranks: readonly number[]): void {
  if (!Array.isArray(ranks) || ranks.length === 0) {
    throw invalidArgument(`ranks must be a non-empty array, but is ${show(ranks)}`);
  }
  for (const [index, rank] of ranks.entries()) checkRank(size, rank, `ranks[${index}]`);
  if (new Set(ranks).size < ranks.length) {
    throw invalidArgument(`ranks lists a rank twice: ${show(ranks)}`);
  }
}

/** Gives the new group's timeout, if it has one of its own. */
export function checkGroupOptions(
  method: string,
  options: GroupOptions,
  warnings: OptionWarnings,
): number | undefined {
  checkIsObject(options);
  const { timeoutMs, ...others } = options;
  for (const [name, value] of Object.entries(others)) {
    if (value !== undefined) warnings.ignored(method, name);
  }
  return timeoutMs === undefined ? undefined : checkTimeout(timeoutMs);
}

/** This rank's color and key as numbers to gather, with NaN for no color. */
export function splitChoice(color: number | null, key: number): Float64Array {
  if (color !== null && !(Number.isSafeInteger(color) && color >= 0)) {
    throw invalidArgument(
      `color must be a non-negative integer, or null to join no group, but is ${show(color)}`,
    );
  }
  if (!Number.isFinite(key)) throw invalidArgument(`key must be a number, but is ${show(key)}`);
  return Float64Array.of(color ?? NaN, key);
}

/** The ranks that chose `rank`'s color, given everyone's choice in rank order. */
export function splitMembers(choices: Float64Array, rank: number): number[] {
  return Array.from({ length: choices.length / 2 }, (_, member) => member)
    .filter((member) => choices[2 * member] === choices[2 * rank])
    .toSorted((a, b) => choices[2 * a + 1]! - choices[2 * b + 1]!);
}

/** For each axis, the ranks that differ from `rank` along it alone. */
export function meshMembers(
  size: number,
  rank: number,
  axes: Readonly<Record<string, number>>,
): [axis: string, members: number[]][] {
  const shape = typeof axes === "object" && axes !== null ? Object.values(axes) : [];
  if (
    Array.isArray(axes) ||
    shape.length === 0 ||
    !shape.every((n) => Number.isInteger(n) && n > 0)
  ) {
    throw invalidArgument(`a mesh is named sizes, such as { dp: 2, tp: 2 }, but got ${show(axes)}`);
  }
  if (elementCount(shape) !== size) {
    throw invalidArgument(
      `the mesh ${show(axes)} has ${elementCount(shape)} places, but the group has ${size} ranks`,
    );
  }
  const strides = rowMajorStrides(shape);
  return Object.entries(axes).map(([axis, length], index) => {
    const stride = strides[index]!;
    const first = rank - (Math.floor(rank / stride) % length) * stride;
    return [axis, Array.from({ length }, (_, step) => first + step * stride)];
  });
}
