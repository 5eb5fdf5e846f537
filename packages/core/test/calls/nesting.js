// Deep values of every kind, and how deep a group of one can send them.
import { openGroup } from "../solo-backend.js";

/** For each kind of container, how to wrap a value in one, and how to take it out again. */
const KINDS = {
  object: [(next) => ({ next }), ({ next }) => next],
  array: [(next) => [next], ([next]) => next],
  sparseArray: [(next) => Object.assign([], { 9: next }), (array) => array[9]],
  arrayProperty: [(next) => Object.assign([], { next }), ({ next }) => next],
  mapKey: [(next) => new Map([[next, 0]]), ([[next]]) => next],
  mapValue: [(next) => new Map([[0, next]]), ([[, next]]) => next],
  set: [(next) => new Set([next]), ([next]) => next],
  errorCause: [
    (cause) => Object.assign(new Error("", { cause }), { stack: "" }),
    ({ cause }) => cause,
  ],
  getter: [
    (next) => Object.defineProperty({}, "next", { enumerable: true, get: () => next }),
    ({ next }) => next,
  ],
};

export function nested(depth, kind = "object") {
  let value = null;
  for (let level = 0; level < depth; level++) value = KINDS[kind][0](value);
  return value;
}

export function depthOf(value, kind = "object") {
  let depth = 0;
  for (; value !== null; value = KINDS[kind][1](value)) depth++;
  return depth;
}

/** By kind, the deepest value that is not refused. It throws if any other fails to arrive whole. */
export async function deepestByKind() {
  const group = await openGroup();
  const arrives = (depth, kind) => {
    try {
      const copy = group.broadcastObjectSync(nested(depth, kind), 0);
      if (depthOf(copy, kind) !== depth) throw new Error(`${depth} levels of ${kind} were cut`);
      return true;
    } catch (error) {
      if (error.code === "ERR_DIST_INVALID_ARGUMENT") return false;
      throw error;
    }
  };
  const deepest = Object.keys(KINDS).map((kind) => {
    let depth = 0;
    for (let step = 4096; step >= 1; step /= 2) if (arrives(depth + step, kind)) depth += step;
    return [kind, depth];
  });
  await group.close();
  return Object.fromEntries(deepest);
}
