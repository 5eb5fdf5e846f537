// How the benchmarks report a target.

/** @typedef {Record<"case" | "target" | "measured" | "status", string>} TargetResult */

/** @type {(isMet: boolean) => "met" | "MISSED"} */
export const statusOf = (isMet) => (isMet ? "met" : "MISSED");
