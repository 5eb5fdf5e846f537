// How samples become figures.

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/**
 * How many times faster `ours` is than the fastest of `theirs` in one row, or undefined if either
 * did not run. Each round gives a ratio of its own, so that a slow spell of the machine cancels out.
 */
export function speedUp({ seconds }, ours, theirs) {
  const rivals = theirs.map((name) => seconds[name]).filter(Boolean);
  const [best] = rivals.toSorted((a, b) => median(a) - median(b));
  return best && seconds[ours] && median(seconds[ours].map((own, round) => best[round] / own));
}

/** Three significant digits, with no exponent. */
export const figure = (value) => (value >= 99.95 ? value.toFixed(0) : value.toPrecision(3));
