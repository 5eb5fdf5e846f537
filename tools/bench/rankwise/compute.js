// Arithmetic that stands for a program's own work between calls.

const TRIAL_STEPS = 100_000;
/** Outside the function, so that the compiler cannot drop the loop. */
const state = Int32Array.of(1);

/** @param {number} steps */
function iterate(steps) {
  let value = /** @type {number} */ (state[0]);
  for (let i = 0; i < steps; i++) value = (Math.imul(value, 1664525) + 1013904223) | 0;
  state[0] = value;
}

/**
 * Gives a fixed amount of work, which takes `ms` on a free core. It is calibrated by the quickest of
 * many trials, which is one that was compiled and not preempted.
 * @param {number} ms
 * @returns {() => void}
 */
export function computation(ms) {
  let quickest = Infinity;
  for (let trial = 0; trial < 200; trial++) {
    const start = performance.now();
    iterate(TRIAL_STEPS);
    quickest = Math.min(quickest, performance.now() - start);
  }
  const steps = Math.round((TRIAL_STEPS * ms) / quickest);
  return () => iterate(steps);
}
