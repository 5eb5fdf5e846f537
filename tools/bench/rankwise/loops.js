// The timed loops. Like the C program's, they allocate nothing for a call.

/** @import { Call, Step } from "./calls.js" */
/**
 * Makes `calls` calls in a row, and gives the milliseconds that they took.
 * @typedef {(call: Call, calls: number) => number | Promise<number>} Loop
 */

/** @type {Loop} */
export function syncLoop({ sync }, calls) {
  const start = performance.now();
  for (let i = 0; i < calls; i++) sync();
  return performance.now() - start;
}

/** @type {Loop} */
export async function awaitedLoop({ awaited }, calls) {
  const start = performance.now();
  for (let i = 0; i < calls; i++) {
    for (let step = 0; step < awaited.length; step++) await /** @type {Step} */ (awaited[step])();
  }
  return performance.now() - start;
}

/**
 * A loop that runs `prepare` before each call, and times only the calls.
 * @param {Loop} loop
 * @param {() => void} prepare
 * @returns {Loop}
 */
export const precededBy = (loop, prepare) => async (call, calls) => {
  let ms = 0;
  for (let i = 0; i < calls; i++) {
    prepare();
    const one = loop(call, 1);
    ms += typeof one === "number" ? one : await one;
  }
  return ms;
};
