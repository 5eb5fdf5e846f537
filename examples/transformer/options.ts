// The command line, and whether the layout that it asks for fits the model and the world.
import { parseArgs } from "node:util";

/** A mistake of the user's, to be shown without a stack. */
export class UsageError extends Error {}

/** A kind of value that a flag takes. */
interface ValueType<T> {
  /** Stands for the value in `--help`. Empty if the flag takes none. */
  hint: string;
  /** Completes "--flag must be …". */
  rule: string;
  /** Gives `undefined` if the text breaks the rule. */
  parse: (text: string) => T | undefined;
}

interface Flag<T> extends ValueType<T> {
  fallback: T;
  meaning: string;
}

const oneOf = <Name extends string>(...names: Name[]): ValueType<Name> => ({
  hint: names.join("|"),
  rule: `one of ${names.join(", ")}`,
  parse: (text) => names.find((name) => name === text),
});
const number = (rule: string, isValid: (n: number) => boolean): ValueType<number> => ({
  hint: "N",
  rule,
  parse: (text) => (text.trim() !== "" && isValid(Number(text)) ? Number(text) : undefined),
});
const whole = (least: number): ValueType<number> =>
  number(`a whole number of at least ${least}`, (n) => Number.isSafeInteger(n) && n >= least);
const FRACTION = number("at least 0 and below 1", (n) => n >= 0 && n < 1);
const PATH: ValueType<string> = {
  hint: "PATH",
  rule: "a path",
  parse: (text) => text || undefined,
};
const SWITCH: ValueType<boolean> = { hint: "", rule: "given alone", parse: () => true };

const flag = <T, Fallback extends T | undefined>(
  type: ValueType<T>,
  fallback: Fallback,
  meaning: string,
): Flag<T | Fallback> => ({ ...type, fallback, meaning });

/** On the command line, `saveEvery` is `--save-every`. */
const FLAGS = {
  model: flag(oneOf("gpt", "bert", "encdec"), "gpt", "the model"),
  data: flag(PATH, undefined, "a UTF-8 text file, in place of this repository's docs"),
  steps: flag(whole(0), 200, "the step to stop after"),
  seed: flag(whole(0), 1, "fixes weights, batches and dropout"),
  json: flag(SWITCH, false, 'print only {"step": n, "loss": x} lines'),
  checkpointDir: flag(PATH, undefined, "resume from this folder, and save to it"),
  saveEvery: flag(whole(1), 100, "steps between saves"),

  tp: flag(whole(1), 1, "ranks that share each layer"),
  pp: flag(whole(1), 1, "ranks that the layers are dealt to"),
  dp: flag(whole(1), undefined, "replicas, by default as many as fill the world"),
  sequenceParallel: flag(SWITCH, false, "split the activations between layers over tp"),
  scatterGather: flag(SWITCH, false, "split the transfers between stages over tp"),
  schedule: flag(oneOf("none", "gpipe", "1f1b", "interleaved"), "1f1b", "the pipeline's schedule"),
  chunks: flag(whole(1), undefined, "stages per rank, by default 2 if interleaved"),
  microbatches: flag(whole(1), 4, "per replica and step"),
  checkpointActivations: flag(SWITCH, false, "run each layer again in the backward pass"),

  layers: flag(whole(1), 4, "of which an encoder and a decoder get half each"),
  hidden: flag(whole(1), 64, "features per token"),
  heads: flag(whole(1), 4, "of attention"),
  sequence: flag(whole(2), 32, "characters per sample"),
  batch: flag(whole(1), 16, "samples per step, over all replicas"),
  dropout: flag(FRACTION, 0, "its rate"),
  learningRate: flag(FRACTION, 0.002, "Adam's"),
  help: flag(SWITCH, false, "show this"),
};

type FlagValues = { [Key in keyof typeof FLAGS]: (typeof FLAGS)[Key]["fallback"] };

/** The flags' values, with the defaults that depend on other flags filled in. */
export interface Options extends FlagValues {
  dp: number;
  chunks: number;
}

const kebabCase = (key: string): string => key.replace(/[A-Z]/g, "-$&").toLowerCase();

export const HELP = [
  "rankwise run --nproc-per-node N examples/transformer/train.ts [flags]",
  ...Object.entries(FLAGS).map(([key, { hint, fallback, meaning }]) => {
    const usage = `  --${kebabCase(key)} ${hint}`.padEnd(42);
    return `${usage}${meaning}${hint && fallback !== undefined ? ` (${fallback})` : ""}`;
  }),
].join("\n");

function parseCommandLine(args: string[]): Record<string, string | boolean | undefined> {
  const types = Object.entries(FLAGS).map(
    ([key, { hint }]) => [kebabCase(key), { type: hint ? "string" : "boolean" }] as const,
  );
  try {
    return parseArgs({ args, options: Object.fromEntries(types) }).values;
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    throw new UsageError(`${error.message}. --help lists the flags`);
  }
}

function readFlags(args: string[]): FlagValues {
  const given = parseCommandLine(args);
  const values = Object.entries(FLAGS).map(([key, { parse, rule, fallback }]) => {
    const name = kebabCase(key);
    if (given[name] === undefined) return [key, fallback];
    const text = String(given[name]);
    const value = parse(text);
    if (value === undefined) throw new UsageError(`--${name} must be ${rule}, but is "${text}"`);
    return [key, value];
  });
  return Object.fromEntries(values) as FlagValues;
}

/** The decoder writes half as many characters as the encoder reads. */
export const decoderSequence = ({ sequence }: { sequence: number }): number =>
  Math.floor(sequence / 2);

function* conflicts(options: Options, ranks: number): Generator<string> {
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

export function readOptions(args: string[], ranks: number): Options {
  const flags = readFlags(args);
  const options = {
    ...flags,
    dp: flags.dp ?? Math.max(1, Math.floor(ranks / (flags.tp * flags.pp))),
    chunks: flags.chunks ?? (flags.schedule === "interleaved" ? 2 : 1),
  };
  const problems = options.help ? [] : [...conflicts(options, ranks)];
  if (problems.length > 0) throw new UsageError(problems.join("; "));
  return options;
}
