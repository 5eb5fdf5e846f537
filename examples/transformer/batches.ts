// Each step's samples, which depend only on the seed, and how they are cut into microbatches.
import { createHash } from "node:crypto";
import type { Microbatch } from "@rankwise/autograd/tfjs";
import type { Options } from "./options.ts";
import { windowLength } from "./text.ts";
import type { Text } from "./text.ts";

/** One sample, as token ids. */
export interface Row {
  tokens: number[];
  /** Only in an encoder-decoder. */
  decoderTokens?: number[];
  /** Only in training. */
  targets?: number[];
}

export interface Batch extends Microbatch {
  rows: Row[];
  /** The position of `rows[0]` in the step's whole batch. */
  firstRow: number;
  /** Only in training, where it seeds dropout. */
  step?: number;
}

/** Turns a window of text into the ids that a model reads, and those that it is to predict. */
type Task = (
  window: number[],
  context: { specialToken: number; sequence: number; key: string },
) => Row & { targets: number[] };

const MASKED_SHARE = 0.15;
/** The loss's default `ignoreIndex`. */
const IGNORED = -100;

/** A pseudorandom number in [0, 1), which is the same for the same key. */
export const random = (...key: (string | number)[]): number =>
  createHash("sha256").update(key.join()).digest().readUIntLE(0, 6) / 2 ** 48;

const TASKS: Record<Options["model"], Task> = {
  gpt: (window) => ({ tokens: window.slice(0, -1), targets: window.slice(1) }),

  bert(window, { specialToken, key }) {
    const original = window.slice(0, -1);
    const draws = original.map((_, position) => random(key, position));
    const masked = draws.map((value) => value <= Math.max(MASKED_SHARE, Math.min(...draws)));
    return {
      tokens: original.map((id, position) => (masked[position] ? specialToken : id)),
      targets: original.map((id, position) => (masked[position] ? id : IGNORED)),
    };
  },

  encdec: (window, { specialToken, sequence }) => ({
    tokens: window.slice(0, sequence),
    decoderTokens: [specialToken, ...window.slice(sequence, -1)],
    targets: window.slice(sequence),
  }),
};

/** Splits a list into parts whose lengths differ by at most one. */
function split<T>(list: T[], parts: number): T[][] {
  const edge = (part: number) => Math.floor((part * list.length) / parts);
  return Array.from({ length: parts }, (_, part) => list.slice(edge(part), edge(part + 1)));
}

/** One replica's microbatches. `samples` counts their targets, of which the loss is the mean. */
export function microbatchesOf(
  step: number,
  replica: number,
  text: Text,
  options: Options,
): Batch[] {
  const length = windowLength(options);
  const sample = (row: number) => {
    const key = `${options.seed}/${step}/${row}`;
    const start = Math.floor(random(key) * (text.ids.length - length + 1));
    const window = [...text.ids.subarray(start, start + length)];
    return TASKS[options.model](window, {
      specialToken: text.specialToken,
      sequence: options.sequence,
      key,
    });
  };
  const own = split([...Array(options.batch).keys()], options.dp)[replica];
  return split(own, Math.min(options.microbatches, own.length)).map((indices) => {
    const rows = indices.map(sample);
    const samples = rows.flatMap(({ targets }) => targets).filter((id) => id !== IGNORED).length;
    return { step, firstRow: indices[0], rows, samples };
  });
}
