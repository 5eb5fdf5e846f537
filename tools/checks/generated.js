// Writes gloo-tcp's TypeScript constants from the table that its C++ includes, or checks them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const TABLE = "packages/gloo-tcp/native/ops.def";
const OUTPUT = "packages/gloo-tcp/src/ops.generated.ts";

/**
 * The arguments of each of the table's rows that use `macro`, as they are written.
 * @param {string} table
 * @param {string} macro
 * @returns {string[][]}
 */
const rowsOf = (table, macro) =>
  Array.from(table.matchAll(new RegExp(`^RANKWISE_${macro}\\((.*)\\)$`, "gm")), ([, row = ""]) =>
    row.split(",").map((cell) => cell.trim()),
  );

/** @type {(rows: string[][]) => string[]} */
const namesOf = (rows) => rows.map(([, , name = ""]) => name);

/** @type {(constant: string, names: string[]) => string} */
const listOf = (constant, names) =>
  `export const ${constant} = [\n${names.map((name) => `  ${name},\n`).join("")}] as const;\n`;

/**
 * A `switch`, which V8 turns into comparisons of pointers, where a Map would hash.
 * @type {(name: string, type: string, names: string[]) => string}
 */
const codeFunctionOf = (name, type, names) => `export function ${name}(name: ${type}): number {
  switch (name) {
${names.map((each, code) => `    case ${each}:\n      return ${code};\n`).join("")}  }
}
`;

/** @type {(member: string) => string} */
const keyOf = (member) => member.replace(/_(\w)/g, (_, letter) => letter.toUpperCase());

/** @type {(table: string) => string} */
function layoutOf(table) {
  const structs = rowsOf(table, "STRUCT").map(([struct, bytes]) => {
    const fields = rowsOf(table, "FIELD").filter(([owner]) => owner === struct);
    const offsets = fields.map(([, member = "", offset]) => `    ${keyOf(member)}: ${offset},\n`);
    return `  ${struct}: {\n${offsets.join("")}    end: ${bytes},\n  },\n`;
  });
  return `/** Offsets in bytes. */\nexport const LAYOUT = {\n${structs.join("")}} as const;\n`;
}

/** @type {(table: string) => string} */
function typeScriptOf(table) {
  const methods = rowsOf(table, "METHOD");
  /** @type {(trait: string) => string[]} */
  const having = (trait) => namesOf(methods.filter((row) => row.at(-1)?.includes(trait)));
  const internal = having("kInternal");
  const offered = namesOf(methods).filter((name) => !internal.includes(name));
  const anyMethod = ["(typeof METHODS)[number]", ...internal].join(" | ");
  const dtypes = namesOf(rowsOf(table, "DTYPE"));
  const ops = namesOf(rowsOf(table, "OP"));
  const inPlace = having("kInPlace").map((name) => `method === ${name}`);
  return [
    "// Written by `npm run generate` from native/ops.def. Edit that instead.\n",
    listOf("METHODS", offered),
    listOf("DTYPES", dtypes),
    listOf("OPS", ops),
    listOf("FAILURE_CODES", namesOf(rowsOf(table, "ERROR"))),
    layoutOf(table),
    `export const isInPlace = (method: string): boolean =>\n  ${inPlace.join(" || ")};\n`,
    codeFunctionOf("methodCode", anyMethod, namesOf(methods)),
    codeFunctionOf("dtypeCode", "(typeof DTYPES)[number]", dtypes),
    codeFunctionOf("opCode", "(typeof OPS)[number]", ops),
  ].join("\n");
}

/**
 * With `write`, it brings the file up to date instead.
 * @param {import("./repository.js").Repository} repository
 * @param {{ write?: boolean }} [options]
 * @returns {string[]}
 */
export function checkGenerated(repository, { write = false } = {}) {
  const text = typeScriptOf(repository.read(TABLE));
  if (write) writeFileSync(join(repository.root, OUTPUT), text);
  return repository.read(OUTPUT) === text ? [] : [`${OUTPUT} is out of date: npm run generate`];
}
