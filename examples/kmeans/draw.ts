// Draws clusters in the terminal, in Braille characters of 2 by 4 pixels each.
import { SIDE } from "./digits.ts";
import type { Cluster } from "./kmeans.ts";

const PER_ROW = 5;
/** The pixels cropped from each side of an image, which are nearly always blank. */
const MARGIN = 2;
const WIDTH = (SIDE - 2 * MARGIN) / 2;
/** The least pixel value that is drawn as a dot. */
const THRESHOLD = 96;
const BLANK = 0x2800;
/** Each dot's place in its character, in the order of Unicode's bits. */
const DOTS = { x: [0, 0, 0, 1, 1, 1, 0, 1], y: [0, 1, 2, 0, 1, 2, 3, 3] };

function character(pixels: Uint8Array, left: number, top: number): string {
  let bits = 0;
  for (let dot = 0; dot < 8; dot++) {
    if (pixels[(top + DOTS.y[dot]) * SIDE + left + DOTS.x[dot]] >= THRESHOLD) bits |= 1 << dot;
  }
  return String.fromCodePoint(BLANK + bits);
}

/** The lines of one cluster's picture and caption. */
function tile({ centroid, size, majority, label }: Cluster): string[] {
  const picture = Array.from({ length: WIDTH / 2 }, (_, row) =>
    Array.from({ length: WIDTH }, (_, column) =>
      character(centroid, MARGIN + 2 * column, MARGIN + 4 * row),
    ).join(""),
  );
  const caption = size > 0 ? `  ${Math.round((100 * majority) / size)}% are ${label}` : "  empty";
  return [...picture, caption.padEnd(WIDTH)];
}

export function drawClusters(clusters: Cluster[]): string {
  const tiles = clusters.toSorted((a, b) => a.label - b.label).map(tile);
  const lines: string[] = [];
  while (tiles.length > 0) {
    const row = tiles.splice(0, PER_ROW);
    lines.push(...row[0].map((_, line) => row.map((lines) => lines[line]).join(" ")));
  }
  return lines.map((line) => line.trimEnd()).join("\n");
}
