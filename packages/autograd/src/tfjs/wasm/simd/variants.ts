import * as tf from "@tensorflow/tfjs-core";
import { memory } from "../heap.js";
import { compile, type Compiled, type Procedure } from "./assembler.js";

/** Compiled code is bound to one backend's memory. */
const caches = new WeakMap<tf.KernelBackend, Map<object, Compiled[][]>>();

/** Gives the code of a `family` for a tile of any size, which it builds and compiles on first use. */
export function variantsOf(
  family: object,
  build: (width: number, height: number) => Procedure,
): (width: number, height?: number) => Compiled {
  const cache = caches.get(tf.backend()) ?? new Map<object, Compiled[][]>();
  const variants = cache.get(family) ?? [];
  caches.set(tf.backend(), cache.set(family, variants));
  return (width, height = 1) =>
    ((variants[width] ??= [])[height] ??= compile(build(width, height), memory()));
}
