// A seeded source of random choices (mulberry32).

/**
 * @typedef {object} Random
 * @property {(n: number) => number} below An integer from 0 to `n` - 1.
 * @property {<const T>(list: readonly T[]) => T} pick Throws if the list is empty.
 * @property {<T>(list: readonly T[]) => T[]} shuffled
 * @property {<K extends string>(weights: Partial<Record<K, number>>) => K} weighted One of the keys,
 *   each as likely as its value says.
 * @property {(probability: number) => boolean} chance
 */

/**
 * @param {number} seed
 * @returns {Random}
 */
export function seeded(seed) {
  /** @type {() => number} */
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  /** @type {Random["below"]} */
  const below = (n) => Math.floor(next() * n);
  /** @type {Random["pick"]} */
  const pick = (list) => {
    if (list.length === 0) throw new RangeError("Cannot pick from an empty list.");
    return /** @type {(typeof list)[number]} */ (list[below(list.length)]);
  };
  /** @type {Random["shuffled"]} */
  const shuffled = (list) => {
    const left = [...list];
    return list.flatMap(() => left.splice(below(left.length), 1));
  };
  /** @type {Random["weighted"]} */
  const weighted = (weights) =>
    pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  return { below, pick, shuffled, weighted, chance: (probability) => next() < probability };
}
