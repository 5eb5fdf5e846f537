// The text to train on, as ids of its characters.
import { readdirSync, readFileSync } from "node:fs";
import type { ProcessGroup } from "@rankwise/core";
import { decoderSequence, UsageError } from "./options.ts";
import type { Options } from "./options.ts";

export interface Text {
  ids: Int32Array;
  /** The character that each id stands for. */
  characters: string[];
  /** The one id that is no character: BERT's mask, and the decoder's start. */
  specialToken: number;
  vocabularySize: number;
}

const DOCS = new URL("../../docs/", import.meta.url);

function readDocs(): string {
  const pages = readdirSync(DOCS).filter((name) => name.endsWith(".md"));
  const text = pages.toSorted().map((name) => readFileSync(new URL(name, DOCS), "utf8"));
  // The padding of tables would be most of what the model learns.
  return text.join("\n").replace(/([ -])\1+/g, "$1");
}

/** Throws unless the file is text in UTF-8. */
function readText(path: string): string {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  // Latin letters in UTF-16 are valid UTF-8, with a NUL beside each.
  if (text.includes("\0")) throw new Error("it has NUL characters, as UTF-16 does");
  return text;
}

/** The characters that one sample needs. */
export const windowLength = (options: Options): number =>
  options.sequence + (options.model === "encdec" ? decoderSequence(options) : 1);

/** Returns its error, so that rank 0 can broadcast either outcome. */
function tryRead(path: string | undefined): { text: string } | { problem: string } {
  try {
    return { text: path ? readText(path) : readDocs() };
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    return { problem: `cannot read ${path ?? "the docs"} as UTF-8 text: ${error.message}` };
  }
}

/** Only rank 0 needs to see the file. */
export async function loadText(world: ProcessGroup, options: Options): Promise<Text> {
  const outcome = await world.broadcastObject(world.rank === 0 ? tryRead(options.data) : null, 0);
  if ("problem" in outcome) throw new UsageError(outcome.problem);
  const { text } = outcome;

  const characters = [...new Set(text)].toSorted((a, b) => a.codePointAt(0)! - b.codePointAt(0)!);
  const idOf = new Map(characters.map((character, id) => [character, id]));
  const ids = new Int32Array(text.length);
  let length = 0;
  for (const character of text) ids[length++] = idOf.get(character)!;
  const vocabularySize = characters.length + 1;
  if (length < windowLength(options)) {
    throw new UsageError(
      `the text has ${length} characters, but a sample of --sequence ${options.sequence} takes ${windowLength(options)}`,
    );
  }
  if (vocabularySize < options.tp) {
    throw new UsageError(`--tp ${options.tp} is more than the text's ${vocabularySize} tokens`);
  }
  return {
    ids: ids.subarray(0, length),
    characters,
    vocabularySize,
    specialToken: characters.length,
  };
}
