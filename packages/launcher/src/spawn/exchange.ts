// The files through which spawn() hands a call to its ranks and gets back what they return or throw.
// Threads get the call and give the result in messages instead, which can share memory.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect, types } from "node:util";
import { deserialize, serialize } from "node:v8";

export interface Call {
  readonly moduleUrl: string;
  readonly args: readonly unknown[];
}

/** Cloning an error keeps its message, stack and cause, but not its name, `code` or other fields. */
export interface Thrown {
  readonly error: unknown;
  readonly fields: Record<string, unknown>;
}

interface Files {
  call: Call;
  [result: `result-${number}`]: unknown;
  [thrown: `thrown-${number}`]: Thrown;
}

export function put<Name extends keyof Files>(dir: string, name: Name, value: Files[Name]): void {
  // A rank may be killed at any moment, and must not leave half a file.
  writeFileSync(join(dir, `${name}.part`), serialize(value));
  renameSync(join(dir, `${name}.part`), join(dir, name));
}

export const has = (dir: string, name: keyof Files): boolean => existsSync(join(dir, name));

export function take<Name extends keyof Files>(dir: string, name: Name): Files[Name] {
  return deserialize(readFileSync(join(dir, name))) as Files[Name];
}

export function packThrown(error: unknown): Thrown {
  if (!(error instanceof Error)) {
    return { error: isCloneable(error) ? error : new Error(inspect(error)), fields: {} };
  }
  const { name, message, stack } = error;
  const fields = Object.entries({ name, ...Object.fromEntries(Object.entries(error)) });
  // On Node 20 a DOMException is no native error, and its clone is an empty object.
  const survivesCloning = types.isNativeError(error) && isCloneable(error);
  return {
    error: survivesCloning ? error : Object.assign(new Error(message), { stack }),
    fields: Object.fromEntries(fields.filter(([, value]) => isCloneable(value))),
  };
}

function isCloneable(value: unknown): boolean {
  try {
    serialize(value);
    return true;
  } catch {
    return false;
  }
}
