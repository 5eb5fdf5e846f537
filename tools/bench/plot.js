// A scenario as an SVG: for each op, time against size, with Rankwise's speed over its fastest peer's.
import { showSize } from "./cases.js";
import { IMPLEMENTATIONS, PEERS } from "./implementations.js";
import { titleOf } from "./plan.js";
import { secondsOf, speedUp } from "./ratios.js";

/** @import { Name } from "./implementations.js" */
/** @import { MeasuredScenario, Row } from "./scenario.js" */

const COLUMNS = 3;
const HEADER = 76;
const PANEL = { width: 320, height: 250, left: 62, right: 296, top: 50, bottom: 216 };
const [FASTER, SLOWER, INK, GRID] = ["#0b5fd6", "#c62828", "#333", "#e4e4e4"];

/** @type {(x: number, y: number, content: string, attributes?: string) => string} */
const text = (x, y, content, attributes = "") =>
  `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${content}</text>`;
const CENTRED = 'text-anchor="middle"';

/**
 * Maps the logarithm of values from `low` to `high` onto a range of pixels.
 * @type {(low: number, high: number, start: number, end: number) => (value: number) => number}
 */
const logScale = (low, high, start, end) => (value) =>
  start + (end - start) * (high > low ? Math.log(value / low) / Math.log(high / low) : 0.5);

/**
 * Shows 10 to this power, in seconds.
 * @type {(exponent: number) => string}
 */
function showTime(exponent) {
  const [unit, scale] = exponent >= 0 ? ["s", 0] : exponent >= -3 ? ["ms", 3] : ["µs", 6];
  return `${Number(`1e${exponent + scale}`)} ${unit}`;
}

/**
 * @param {string} op
 * @param {Row[]} rows
 * @param {Name[]} implementations
 * @returns {string}
 */
function panel(op, rows, implementations) {
  const { left, right, top, bottom } = PANEL;
  const times = rows.flatMap((row) => implementations.map((name) => secondsOf(row, name)));
  const low = Math.floor(Math.log10(Math.min(...times)));
  const high = Math.ceil(Math.log10(Math.max(...times)));
  const y = logScale(10 ** low, 10 ** high, bottom, top);
  // Sizes are evenly spaced, which leaves room for the labels of close ones.
  /** @type {(index: number) => number} */
  const x = (index) => left + (right - left) * (rows.length > 1 ? index / (rows.length - 1) : 0.5);

  const grid = Array.from({ length: high - low + 1 }, (_, step) => {
    const level = y(10 ** (low + step));
    const label = text(left - 12, level + 4, showTime(low + step), 'text-anchor="end"');
    return `<path d="M${left - 8} ${level.toFixed(1)}H${right + 8}" stroke="${GRID}"/>${label}`;
  });
  const labels = rows.map((row, index) => {
    const ratio = speedUp(row, "sync", PEERS);
    const style = `${CENTRED} font-weight="bold" fill="${ratio && ratio >= 1 ? FASTER : SLOWER}"`;
    const above = ratio ? text(x(index), top - 8, `${ratio.toFixed(2)}×`, style) : "";
    return above + text(x(index), bottom + 16, showSize(row.bytes), CENTRED);
  });
  const lines = implementations.toReversed().map((name) => {
    const points = rows.map((row, i) => [x(i), y(secondsOf(row, name))].map(Math.round));
    const dots = points.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="1.5"/>`).join("");
    const style = `stroke="${IMPLEMENTATIONS[name].color}" stroke-width="2" fill="none"`;
    return `<g ${style}><polyline points="${points.join(" ")}"/>${dots}</g>`;
  });
  const title = text((left + right) / 2, top - 28, op, `${CENTRED} font-size="14"`);
  return [title, ...grid, ...labels, ...lines].join("\n");
}

/**
 * @param {MeasuredScenario} scenario
 * @returns {string}
 */
export function plotOf(scenario) {
  const { rows } = scenario;
  const implementations = scenario.implementations.filter((name) => IMPLEMENTATIONS[name].color);
  const ops = [...new Set(rows.map(({ op }) => op))];
  const width = COLUMNS * PANEL.width;
  const height = HEADER + Math.ceil(ops.length / COLUMNS) * PANEL.height;
  const panels = ops.map((op, index) => {
    const x = (index % COLUMNS) * PANEL.width;
    const y = HEADER + Math.floor(index / COLUMNS) * PANEL.height;
    const own = rows.filter((row) => row.op === op).toSorted((a, b) => a.bytes - b.bytes);
    return `<g transform="translate(${x} ${y})">\n${panel(op, own, implementations)}\n</g>`;
  });
  const legend = implementations.map((name, index) => {
    const { title, color } = IMPLEMENTATIONS[name];
    return text(16 + 150 * index, 66, `● ${title}`, `fill="${color}" font-size="13"`);
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="11" fill="${INK}">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    text(16, 26, `Time per call: ${titleOf(scenario)}`, 'font-size="17"'),
    text(
      16,
      44,
      "Lower is better. Each MPI is at its best, bound or unbound. Above each size: Rankwise Sync's speed over the fastest peer's.",
    ),
    ...legend,
    ...panels,
    "</svg>\n",
  ].join("\n");
}
