// Stores a value as JSON without changing it in silence: what JSON lacks is listed beside it, or refused.
import { inspect, types } from "node:util";

type Path = (string | number)[];

/** A value that JSON cannot spell, as JavaScript does: `NaN`, `-Infinity`, `-0`, `undefined`, `12n`. */
export interface Literal {
  path: Path;
  text: string;
}

const showPath = (path: Path): string =>
  path
    .map((key) => (/^[a-z_$][\w$]*$/i.test(`${key}`) ? `.${key}` : `[${JSON.stringify(key)}]`))
    .join("")
    .slice(1);

/** What an object is called, if its content is not in its properties, where JSON looks for it. */
function opaqueKind(value: object): string | undefined {
  if ("dataSync" in value && typeof value.dataSync === "function") return "Tensor";
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (ArrayBuffer.isView(value) || types.isNativeError(value)) return kind;
  return kind === "Object" || kind === "Array" || Object.keys(value).length > 0 ? undefined : kind;
}

/** The first steps of `JSON.stringify`: calls `toJSON`, and unwraps a boxed primitive. */
function jsonValueOf(value: unknown, key: string): unknown {
  const { toJSON } = Object(value) as { toJSON?: unknown };
  const result: unknown = typeof toJSON === "function" ? toJSON.call(value, key) : value;
  return types.isBoxedPrimitive(result) ? (result as object).valueOf() : result;
}

/** The properties to save. An instance's methods are left out, even if they are fields. */
function propertiesOf(value: object): [string, unknown][] {
  const isInstance = (value.constructor?.name ?? "Object") !== "Object";
  return Object.entries(value).filter(([, own]) => !isInstance || typeof own !== "function");
}

/** Gives a copy of `root` that JSON can hold, and what that copy lacks. Throws what `refusal` makes. */
export function toJson(root: object, refusal: (problem: string) => Error) {
  const literals: Literal[] = [];
  const ancestors = new Map<object, Path>();

  function copy(given: unknown, path: Path): unknown {
    const value = jsonValueOf(given, `${path.at(-1)}`);
    const refuse = (problem: string) => refusal(`${showPath(path)} ${problem}`);
    if (typeof value === "function" || typeof value === "symbol") {
      throw refuse(`is a ${typeof value}, which JSON cannot hold`);
    }
    if (typeof value !== "object" || value === null) {
      const isLiteral =
        typeof value === "bigint" ||
        (typeof value === "number" && (!Number.isFinite(value) || Object.is(value, -0))) ||
        (value === undefined && typeof path.at(-1) === "number");
      if (isLiteral) literals.push({ path, text: inspect(value, { numericSeparator: false }) });
      return typeof value === "bigint" ? null : value;
    }
    const kind = opaqueKind(value);
    if (kind)
      throw refuse(`is of type ${kind}, which JSON cannot hold: pass arrays or plain objects`);
    const ancestor = ancestors.get(value);
    if (ancestor)
      throw refuse(`refers back to ${showPath(ancestor)}, and JSON cannot hold a cycle`);

    ancestors.set(value, path);
    const result = Array.isArray(value)
      ? Array.from(value, (item, index) => copy(item, [...path, index]))
      : Object.fromEntries(
          propertiesOf(value).map(([key, own]) => [key, copy(own, [...path, key])]),
        );
    ancestors.delete(value);
    return result;
  }
  return { json: copy(root, []), literals };
}

function parseLiteral(text: string): unknown {
  if (text === "undefined") return undefined;
  return text.endsWith("n") ? BigInt(text.slice(0, -1)) : Number(text);
}

/** Puts the literals back into parsed JSON, in place. Throws if one has no place there. */
export function restoreLiterals(json: unknown, literals: readonly Literal[]): void {
  for (const { path, text } of literals) {
    let holder = json as Record<string | number, unknown>;
    path.forEach((key, depth) => {
      if (!Object.hasOwn(holder, key)) throw new RangeError(`there is no ${showPath(path)}`);
      if (depth < path.length - 1) holder = holder[key] as typeof holder;
      else holder[key] = parseLiteral(text);
    });
  }
}
