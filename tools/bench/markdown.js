// Markdown tables that also read well in a terminal.
import { defined } from "../narrow.js";

/**
 * @template Row
 * @typedef {[title: string, cell: (row: Row) => string]} Column
 */

/** @type {(cells: string[]) => string} */
const line = (cells) => `| ${cells.join(" | ")} |`;

/**
 * A table to print a row at a time, so each column is as wide as its title.
 * @template Row
 * @param {Column<Row>[]} columns
 * @returns {{ head: string, row: (row: Row) => string }}
 */
export function streamedTable(columns) {
  const titles = columns.map(([title]) => title);
  return {
    head: `${line(titles)}\n${line(titles.map(({ length }) => ":".padStart(length, "-")))}`,
    row: (row) => line(columns.map(([title, cell]) => cell(row).padStart(title.length))),
  };
}

/**
 * A table whose titles are the records' keys.
 * @param {Record<string, string>[]} records
 * @returns {string}
 */
export function recordTable(records) {
  const titles = Object.keys(defined(records[0]));
  const widths = titles.map((title) =>
    Math.max(title.length, ...records.map((record) => defined(record[title]).length)),
  );
  const rows = [
    titles,
    widths.map((width) => "-".repeat(width)),
    ...records.map((record) => Object.values(record)),
  ];
  return rows
    .map((cells) => line(cells.map((cell, i) => cell.padEnd(defined(widths[i])))))
    .join("\n");
}
