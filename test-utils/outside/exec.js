// Runs a step of an installation, with its output shown.
import { execFileSync } from "node:child_process";

/** @type {(program: string, ...args: string[]) => void} */
export const run = (program, ...args) => void execFileSync(program, args, { stdio: "inherit" });
