// Reads the environment variables that launchers and schedulers set.
import { inspect } from "node:util";
import { invalidArgument } from "../errors.js";

/** An empty variable counts as unset. */
export const variable = (name: string) => process.env[name] || undefined;

const SWITCH_VALUES = new Map([
  ...["1", "true", "yes", "on"].map((text) => [text, true] as const),
  ...["0", "false", "no", "off", ""].map((text) => [text, false] as const),
]);

/** An option that is true or false, or else the variable that stands for it. */
export function switchOption(name: string, value: unknown, variableName: string): boolean {
  if (typeof value === "boolean") return value;
  if (value !== undefined) {
    throw invalidArgument(`${name} must be true or false, not ${inspect(value)}.`);
  }
  return switchVariable(variableName) ?? false;
}

export function switchVariable(name: string): boolean | undefined {
  const text = variable(name);
  if (text === undefined) return undefined;
  const isOn = SWITCH_VALUES.get(text.trim().toLowerCase());
  if (isOn !== undefined) return isOn;
  throw invalidArgument(`${name} must be 1 or 0, not ${inspect(text)}.`);
}

export function integer(name: string, value: unknown, min: number, max = 2 ** 31 - 1): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) {
    return value;
  }
  throw invalidArgument(`${name} must be an integer from ${min} to ${max}, not ${inspect(value)}.`);
}

export function integerVariable(name: string | undefined, min: number, max?: number) {
  const text = name && variable(name)?.trim();
  if (!name || !text) return undefined;
  return integer(name, /^-?\d+$/.test(text) ? Number(text) : text, min, max);
}
