// The text to train on, as ids of its characters.
import { readdirSync, readFileSync } from "node:fs";
import { decoderSequence, UsageError } from "./options.ts";

const DOCS = new URL("../../docs/", import.meta.url);

function readDocs() {
  const pages = readdirSync(DOCS).filter((name) => name.endsWith(".md"));
  const text = pages.toSorted().map((name) => readFileSync(new URL(name, DOCS), "utf8"));
  // The padding of tables would be most of what the model learns.
  return text.join("\n").replace(/([ -])\1+/g, "$1");
}

/**
 * Throws unless the file is text in UTF-8.
 * @param {string} path
 */
function readText(path) {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  // Latin letters in UTF-16 are valid UTF-8, with a NUL beside each.
  if (text.includes("\0")) throw new Error("it has NUL characters, as UTF-16 does");
  return text;
}

/** The characters that one sample needs. */
export const windowLength = (options) =>
  options.sequence + (options.model === "encdec" ? decoderSequence(options) : 1);

/** Only rank 0 needs to see the file. */
export async function loadText(world, options) {
  const read = () => {
    try {
      return { text: options.data ? readText(options.data) : readDocs() };
    } catch (error) {
      return {
        problem: `cannot read ${options.data ?? "the docs"} as UTF-8 text: ${error.message}`,
      };
    }
  };
  const { text, problem } = await world.broadcastObject(world.rank === 0 ? read() : null, 0);
  if (problem) throw new UsageError(problem);

  const characters = [...new Set(text)].toSorted((a, b) => a.codePointAt(0) - b.codePointAt(0));
  const idOf = new Map(characters.map((character, id) => [character, id]));
  const ids = new Int32Array(text.length);
  let length = 0;
  for (const character of text) ids[length++] = idOf.get(character);
  // One more token is BERT's mask and the decoder's start.
  const vocabularySize = characters.length + 1;
  if (length < windowLength(options)) {
    throw new UsageError(
      `the text has ${length} characters, but a sample of --sequence ${options.sequence} takes ${windowLength(options)}`,
    );
  }
  if (vocabularySize < options.tp) {
    throw new UsageError(`--tp ${options.tp} is more than the text's ${vocabularySize} tokens`);
  }
  return { ids: ids.subarray(0, length), characters, vocabularySize, marker: characters.length };
}
