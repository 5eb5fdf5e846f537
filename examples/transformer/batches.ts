// Each step's samples, which depend only on the seed, and how they are cut into microbatches.
import { createHash } from "node:crypto";
import { windowLength } from "./text.ts";

const MASKED_SHARE = 0.15;
/** The loss's default `ignoreIndex`. */
const IGNORED = -100;

/** Uniform in [0, 1), and the same for the same key. */
export const draw = (...key) =>
  createHash("sha256").update(key.join()).digest().readUIntLE(0, 6) / 2 ** 48;

/** From a window of text to the ids that a model reads, and those that it is to predict. */
const TASKS = {
  gpt: (window) => ({ tokens: window.slice(0, -1), targets: window.slice(1) }),

  bert(window, { marker, key }) {
    const original = window.slice(0, -1);
    const draws = original.map((_, position) => draw(key, position));
    const masked = draws.map((value) => value <= Math.max(MASKED_SHARE, Math.min(...draws)));
    return {
      tokens: original.map((id, position) => (masked[position] ? marker : id)),
      targets: original.map((id, position) => (masked[position] ? id : IGNORED)),
    };
  },

  encdec: (window, { marker, sequence }) => ({
    tokens: window.slice(0, sequence),
    decoderTokens: [marker, ...window.slice(sequence, -1)],
    targets: window.slice(sequence),
  }),
};

/** Cuts a list into parts whose lengths differ by at most one. */
function cut(list, parts) {
  const edge = (part) => Math.floor((part * list.length) / parts);
  return Array.from({ length: parts }, (_, part) => list.slice(edge(part), edge(part + 1)));
}

/** One replica's microbatches. `samples` counts their targets, of which the loss is the mean. */
export function microbatchesOf(step, replica, text, options) {
  const length = windowLength(options);
  const sample = (row) => {
    const key = `${options.seed}/${step}/${row}`;
    const start = Math.floor(draw(key) * (text.ids.length - length + 1));
    const window = [...text.ids.subarray(start, start + length)];
    return TASKS[options.model](window, { marker: text.marker, sequence: options.sequence, key });
  };
  const own = cut([...Array(options.batch).keys()], options.dp)[replica];
  return cut(own, Math.min(options.microbatches, own.length)).map((indices) => {
    const rows = indices.map(sample);
    const samples = rows.flatMap(({ targets }) => targets).filter((id) => id !== IGNORED).length;
    return { step, firstRow: indices[0], rows, samples };
  });
}
