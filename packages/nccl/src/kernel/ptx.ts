// Reads a kernel's parameters from its PTX.
import { invalidArgument } from "../errors.js";

export interface Parameter {
  /** As PTX has it, such as `u32`, or `b8[16]` for a struct. */
  readonly type: string;
  readonly bytes: number;
  /** Where it is among the kernel's parameters, in bytes. */
  readonly offset: number;
}

const STRING_OR_COMMENT = /"[^"\n]*"|\/\/.*|\/\*[^]*?\*\//g;
const ENTRY = /\.entry\s+([\w$%]+)\s*(?:\(([^)]*)\))?/g;
/** A parameter's type, the type's bits, and the length of an array. */
const DECLARATION = /\.([bsuf](8|16|32|64|128))\b[^[]*(?:\[\s*(\d+)\s*\])?\s*$/;
/** No type needs more, so every parameter can be read where it lies. */
const ALIGNMENT = 16;

const codeOf = (source: string): string => source.replace(STRING_OR_COMMENT, " ");

export const isPtx = (source: string): boolean => /^\s*\.version\b/.test(codeOf(source));

export function parametersOf(ptx: string, entry: string): Parameter[] {
  const entries = new Map(
    Array.from(codeOf(ptx).matchAll(ENTRY), ([, name, list = ""]) => [name, list.trim()]),
  );
  const list = entries.get(entry);
  if (list === undefined) {
    const names = [...entries.keys()].join(", ") || "none";
    throw invalidArgument(`the PTX has no .entry named "${entry}". It has ${names}`);
  }
  let end = 0;
  return (list ? list.split(",") : []).map((declaration) => {
    const [, type, bits, length] = DECLARATION.exec(declaration) ?? [];
    if (!type) {
      throw invalidArgument(`${entry}'s parameter "${declaration.trim()}" has no known type`);
    }
    const bytes = (Number(bits) / 8) * Number(length ?? 1);
    const offset = Math.ceil(end / ALIGNMENT) * ALIGNMENT;
    end = offset + bytes;
    return { type: length ? `${type}[${length}]` : type, bytes, offset };
  });
}
