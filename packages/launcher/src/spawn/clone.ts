// Keeps a Buffer a Buffer between threads, as it is between processes. Node makes it a Uint8Array.

/** A value with a list of the Buffers in it. Cloned together, the list holds the clone's own. */
export interface Marked<Value> {
  readonly value: Value;
  readonly buffers: readonly Uint8Array[];
}

export function markBuffers<Value>(value: Value): Marked<Value> {
  const objects = new Set<object>([[value]]);
  for (const object of objects) {
    if (ArrayBuffer.isView(object)) continue;
    const isCollection = object instanceof Map || object instanceof Set;
    const members: unknown[] = isCollection
      ? [...object.keys(), ...object.values()]
      : Object.values(object);
    for (const member of members) if (typeof member === "object" && member) objects.add(member);
  }
  return { value, buffers: [...objects].filter((object) => Buffer.isBuffer(object)) };
}

export function restoreBuffers<Value>({ value, buffers }: Marked<Value>): Value {
  for (const buffer of buffers) Object.setPrototypeOf(buffer, Buffer.prototype as object);
  return value;
}
