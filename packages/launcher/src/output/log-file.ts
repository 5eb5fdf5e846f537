// A worker's log. One that cannot be written costs a warning, not the job.
import { appendFileSync, closeSync, openSync } from "node:fs";
import { messageOf } from "../errors.js";
import { say } from "./console.js";

export class LogFile {
  readonly #path: string;
  #descriptor: number | undefined;
  #hasFailed = false;

  constructor(path: string) {
    this.#path = path;
    this.#attempt(() => (this.#descriptor = openSync(path, "a")));
  }

  /** Takes latin1, and tells whether it was written. */
  append(chunk: string): boolean {
    if (!this.#hasFailed) this.#attempt(() => appendFileSync(this.#descriptor!, chunk, "latin1"));
    return !this.#hasFailed;
  }

  /** A network file system may report a failed write only now. */
  close(): void {
    this.#attempt(() => this.#descriptor !== undefined && closeSync(this.#descriptor));
  }

  #attempt(step: () => unknown): void {
    try {
      step();
    } catch (error) {
      this.#hasFailed = true;
      say(`cannot write ${this.#path}: ${messageOf(error)}. The rest goes to the console`);
    }
  }
}
