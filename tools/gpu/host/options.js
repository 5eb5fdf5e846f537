// The command line.
import { parseArgs } from "node:util";

/** @import { PyTorch } from "./pytorch.js" */
/**
 * @typedef {object} Options
 * @property {string | undefined} only
 * @property {RegExp} steps
 * @property {PyTorch} torch
 * @property {number} maxBytes
 * @property {number} maxCalls
 * @property {number} deadlineMs
 * @property {number} timeoutMs
 */

export const USAGE = `Usage: run [options]
  --only tests|timing    Leave out the other
  --steps REGEXP         Leave out the steps whose titles do not match
  --python PROGRAM       The Python that has PyTorch (python3)
  --torch-backend NAME   nccl, or gloo to try this program without a GPU (nccl)
  --max-bytes N          The largest input to time (67108864)
  --max-calls N          The most calls in one round (200)
  --deadline SECONDS     The limit of the whole run (540)
  --timeout SECONDS      The limit of each step (600)`;

/** @type {() => Options} */
export function readOptions() {
  /** @type {(value: string) => { type: "string", default: string }} */
  const text = (value) => ({ type: "string", default: value });
  const { values } = parseArgs({
    options: {
      only: { type: "string" },
      steps: text(""),
      python: text("python3"),
      "torch-backend": text("nccl"),
      "max-bytes": text(`${2 ** 26}`),
      "max-calls": text("200"),
      deadline: text("540"),
      timeout: text("600"),
    },
  });
  /** @type {<Name extends keyof typeof values>(name: Name, pattern: RegExp) => (typeof values)[Name]} */
  const checked = (name, pattern) => {
    if (values[name] === undefined || pattern.test(values[name])) return values[name];
    throw new Error(`--${name} cannot be "${values[name]}"`);
  };
  /** @type {(name: keyof typeof values) => number} */
  const positive = (name) => Number(checked(name, /^[1-9]\d*$/));
  return {
    only: checked("only", /^(tests|timing)$/),
    steps: new RegExp(values.steps),
    torch: { python: values.python, backend: checked("torch-backend", /^(nccl|gloo)$/) },
    maxBytes: positive("max-bytes"),
    maxCalls: positive("max-calls"),
    deadlineMs: 1000 * positive("deadline"),
    timeoutMs: 1000 * positive("timeout"),
  };
}
