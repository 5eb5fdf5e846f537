// A progress bar and a loss curve, in text.

const BAR_WIDTH = 24;
const PLOT = { width: 60, height: 10 };
// The bit of each dot in a Braille character, which is 2 dots wide and 4 high.
const DOTS = [
  [0x01, 0x02, 0x04, 0x40],
  [0x08, 0x10, 0x20, 0x80],
];

// The launcher passes on its terminal's width, because a worker's own output is a pipe.
const canRedraw = process.stdout.isTTY || process.env.COLUMNS !== undefined;

/** Redraws the current line, and ends it at `total`. A log file gets only the finished line. */
export function showProgress(title: string, done: number, total: number, note: string): void {
  const bar = "█".repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "░");
  const line = `${title} ${bar} ${`${done}`.padStart(`${total}`.length)}/${total}  ${note}`;
  if (canRedraw) process.stdout.write(`\r${line}${done === total ? "\n" : ""}`);
  else if (done === total) console.log(line);
}

/** Plots the loss of each step on a logarithmic scale. */
export function lossCurve(losses: number[]): string {
  const [columns, rows] = [2 * PLOT.width, 4 * PLOT.height];
  const points = Array.from({ length: columns }, (_, x) => {
    const start = Math.floor((x * losses.length) / columns);
    const run = losses.slice(
      start,
      Math.max(start + 1, Math.floor(((x + 1) * losses.length) / columns)),
    );
    return Math.log(run.reduce((sum, loss) => sum + loss) / run.length);
  });
  const [low, high] = [Math.min(...points), Math.max(...points)];
  const depths = points.map((point) =>
    Math.round(((high - point) / (high - low || 1)) * (rows - 1)),
  );
  const cells = Array.from({ length: PLOT.height }, () => Array<number>(PLOT.width).fill(0));
  depths.forEach((depth, x) => {
    const before = depths[x - 1] ?? depth;
    for (let y = Math.min(before, depth); y <= Math.max(before, depth); y++) {
      cells[y >> 2][x >> 1] |= DOTS[x & 1][y & 3];
    }
  });
  const lines = cells.map((row, y) => {
    const label = Math.exp(high - ((high - low) * y) / (PLOT.height - 1)).toFixed(3);
    const dots = row.map((cell) => (cell ? String.fromCodePoint(0x2800 + cell) : " ")).join("");
    return `${label.padStart(7)} ┤${dots}`.trimEnd();
  });
  const axis = `step 1${`${losses.length}`.padStart(PLOT.width - 6)}`;
  return ["   loss", ...lines, `        └${"─".repeat(PLOT.width)}`, `         ${axis}`].join("\n");
}

/** What the backend's engine has counted of this rank's calls. */
export const callSummary = ({
  calls,
  labelledCalls,
  asyncCalls,
  callsFinishedInBackground,
}: Record<string, string>): string =>
  `The engine ran ${calls} calls: ${labelledCalls} labelled, ${asyncCalls} async, ` +
  `${callsFinishedInBackground} finished by its own thread`;
