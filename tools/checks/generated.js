// Writes the bindings' constants from the table that gloo-tcp's C++ includes, or checks them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const TABLE = "packages/gloo-tcp/native/ops.def";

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

/** @type {(table: string) => string} */
function pythonOf(table) {
  /** @type {(name: string, macro: string) => string} */
  const enumOf = (name, macro) => {
    const members = rowsOf(table, macro).map(([constant], code) => `    ${constant} = ${code}\n`);
    return `class ${name}(IntEnum):\n${members.join("")}`;
  };
  /** @type {(constant: string, macro: string) => string} */
  const tupleOf = (constant, macro) => {
    const names = namesOf(rowsOf(table, macro)).map((name) => `    ${name},\n`);
    return `${constant} = (\n${names.join("")})\n`;
  };
  return [
    `"""Written by \`npm run generate\` from gloo-tcp's ops.def. Edit that instead."""\n\nfrom enum import IntEnum\n`,
    enumOf("Method", "METHOD"),
    enumOf("Op", "OP"),
    tupleOf("DTYPES", "DTYPE") + tupleOf("FAILURE_CODES", "ERROR"),
  ].join("\n\n");
}

const OUTPUTS = {
  "packages/gloo-tcp/src/ops.generated.ts": typeScriptOf,
  "packages/pytorch/src/rankwise_torch/_ops.py": pythonOf,
};

/**
 * With `write`, it brings the files up to date instead.
 * @param {import("./repository.js").Repository} repository
 * @param {{ write?: boolean }} [options]
 * @returns {string[]}
 */
export function checkGenerated(repository, { write = false } = {}) {
  return Object.entries(OUTPUTS).flatMap(([path, textOf]) => {
    const text = textOf(repository.read(TABLE));
    if (write) writeFileSync(join(repository.root, path), text);
    return repository.read(path) === text ? [] : `${path} is out of date: npm run generate`;
  });
}
