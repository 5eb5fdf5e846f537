// A program that sends the named values of about 4 GiB in a group of one, and prints what became of each.
import { openGroup, solo } from "../solo-backend.js";

const VALUES = {
  under: () => [new Uint8Array(2 ** 32 - 64)],
  array: () => [new Float64Array(2 ** 29 + 1)],
  arrayBuffer: () => [new ArrayBuffer(2 ** 32 + 8)],
  halves: () => [new Uint8Array(2 ** 31), new Uint8Array(2 ** 31)],
  small: () => [new Uint8Array(1)],
};

const backend = solo();
const group = await openGroup(backend);
const outcomes = {};
for (const name of process.argv.slice(2)) {
  outcomes[name] = await group.broadcastObject(VALUES[name](), 0).then(
    (arrays) => arrays.map(({ byteLength }) => byteLength),
    ({ code, message }) => `${code}: ${message}`,
  );
  backend.log.length = 0;
  globalThis.gc();
}
await group.close();
console.log(JSON.stringify(outcomes));
