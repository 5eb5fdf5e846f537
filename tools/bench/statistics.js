// How samples become figures.
import { defined } from "../narrow.js";

/** @type {(values: number[]) => number} */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (defined(sorted[(sorted.length - 1) >> 1]) + defined(sorted[sorted.length >> 1])) / 2;
}

/** @type {(values: number[]) => number} */
export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/**
 * Three significant digits, with no exponent.
 * @type {(value: number) => string}
 */
export const figure = (value) => (value >= 99.95 ? value.toFixed(0) : value.toPrecision(3));
