// A seeded source of random choices (mulberry32).

export function seeded(seed) {
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (n) => Math.floor(next() * n);
  const pick = (list) => list[below(list.length)];
  function shuffled(list) {
    const left = [...list];
    return list.map(() => left.splice(below(left.length), 1)[0]);
  }
  /** One of the keys, each as likely as its value says. */
  const weighted = (weights) =>
    pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  return { below, pick, shuffled, weighted, chance: (p) => next() < p };
}
