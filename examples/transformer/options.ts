// The command line, and whether the layout that it asks for fits the model and the world.
import { parseArgs } from "node:util";

/** A mistake of the user's, to be shown without a stack. */
export class UsageError extends Error {}

const oneOf = (...names) => ({
  hint: names.join("|"),
  rule: `one of ${names.join(", ")}`,
  read: (text) => names.find((name) => name === text),
});
const number = (rule, isValid) => ({
  hint: "N",
  rule,
  read: (text) => (text.trim() !== "" && isValid(Number(text)) ? Number(text) : undefined),
});
const whole = (least) =>
  number(`a whole number of at least ${least}`, (n) => Number.isSafeInteger(n) && n >= least);
const FRACTION = number("at least 0 and below 1", (n) => n >= 0 && n < 1);
const PATH = { hint: "PATH", rule: "a path", read: (text) => text || undefined };
const SWITCH = { hint: "", read: (value) => value };

const flag = (kind, fallback, meaning) => ({ ...kind, fallback, meaning });

const FLAGS = {
  model: flag(oneOf("gpt", "bert", "encdec"), "gpt", "the model"),
  data: flag(PATH, undefined, "a UTF-8 text file, in place of this repository's docs"),
  steps: flag(whole(0), 200, "the step to stop after"),
  seed: flag(whole(0), 1, "fixes weights, batches and dropout"),
  json: flag(SWITCH, false, 'print only {"step": n, "loss": x} lines'),
  "checkpoint-dir": flag(PATH, undefined, "resume from this folder, and save to it"),
  "save-every": flag(whole(1), 100, "steps between saves"),

  tp: flag(whole(1), 1, "ranks that share each layer"),
  pp: flag(whole(1), 1, "ranks that the layers are dealt to"),
  dp: flag(whole(1), undefined, "replicas, by default as many as fill the world"),
  "sequence-parallel": flag(SWITCH, false, "split the activations between layers over tp"),
  "scatter-gather": flag(SWITCH, false, "split the transfers between stages over tp"),
  schedule: flag(oneOf("none", "gpipe", "1f1b", "interleaved"), "1f1b", "the pipeline's schedule"),
  chunks: flag(whole(1), undefined, "stages per rank, by default 2 if interleaved"),
  microbatches: flag(whole(1), 4, "per replica and step"),
  "checkpoint-activations": flag(SWITCH, false, "run each layer again in the backward pass"),

  layers: flag(whole(1), 4, "of which an encoder and a decoder get half each"),
  hidden: flag(whole(1), 64, "features per token"),
  heads: flag(whole(1), 4, "of attention"),
  sequence: flag(whole(2), 32, "characters per sample"),
  batch: flag(whole(1), 16, "samples per step, over all replicas"),
  dropout: flag(FRACTION, 0, "its rate"),
  "learning-rate": flag(FRACTION, 0.002, "Adam's"),
  help: flag(SWITCH, false, "show this"),
};

export const HELP = [
  "rankwise run --nproc-per-node N examples/transformer/train.ts [flags]",
  ...Object.entries(FLAGS).map(([name, { hint, fallback, meaning }]) => {
    const usage = `  --${name} ${hint}`.padEnd(42);
    return `${usage}${meaning}${hint && fallback !== undefined ? ` (${fallback})` : ""}`;
  }),
].join("\n");

function readFlags(args) {
  const entries = Object.entries(FLAGS);
  const types = entries.map(([name, { hint }]) => [name, { type: hint ? "string" : "boolean" }]);
  let given;
  try {
    given = parseArgs({ args, options: Object.fromEntries(types) }).values;
  } catch (error) {
    throw new UsageError(`${error.message}. --help lists the flags`);
  }
  return Object.fromEntries(
    entries.map(([name, { read, rule, fallback }]) => {
      const value = name in given ? read(given[name]) : fallback;
      if (name in given && value === undefined) {
        throw new UsageError(`--${name} must be ${rule}, but is "${given[name]}"`);
      }
      return [name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()), value];
    }),
  );
}

/** The decoder writes half as many characters as the encoder reads. */
export const decoderSequence = ({ sequence }) => Math.floor(sequence / 2);

function* conflicts(options, ranks) {
  const { model, tp, pp, dp, chunks, layers, hidden, heads, sequence, batch } = options;
  if (tp * pp * dp !== ranks) {
    yield `--tp ${tp} × --pp ${pp} × --dp ${dp} is ${tp * pp * dp} ranks, but the world has ${ranks}`;
  }
  if (hidden % heads !== 0) yield `--heads ${heads} does not divide --hidden ${hidden}`;
  if (heads % tp !== 0) yield `--tp ${tp} does not divide --heads ${heads}`;
  if (pp * chunks > layers) {
    yield `--pp ${pp} × --chunks ${chunks} is ${pp * chunks} stages, more than --layers ${layers}`;
  }
  if (options.schedule === "1f1b" && chunks > 1) {
    yield `--schedule 1f1b takes 1 stage per rank, not --chunks ${chunks}: use interleaved`;
  }
  if (model === "encdec" && layers < 2)
    yield `--model encdec needs 2 layers, not --layers ${layers}`;
  if (dp > batch) yield `--dp ${dp} is more replicas than the samples of --batch ${batch}`;
  if (!options.sequenceParallel) return;
  if (options.scatterGather) yield "--sequence-parallel and --scatter-gather cannot go together";
  if (sequence % tp !== 0) {
    yield `--tp ${tp} does not divide --sequence ${sequence}, as --sequence-parallel needs`;
  } else if (model === "encdec" && decoderSequence(options) % tp !== 0) {
    yield (
      `--tp ${tp} does not divide the decoder's ${decoderSequence(options)} characters, ` +
      `half of --sequence ${sequence}, as --sequence-parallel needs`
    );
  }
}

export function readOptions(args, ranks) {
  const options = readFlags(args);
  options.dp ??= Math.max(1, Math.floor(ranks / (options.tp * options.pp)));
  options.chunks ??= options.schedule === "interleaved" ? 2 : 1;
  const problems = options.help ? [] : [...conflicts(options, ranks)];
  if (problems.length > 0) throw new UsageError(problems.join("; "));
  return options;
}
