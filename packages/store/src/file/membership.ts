// Who has a store's file open: the last to leave removes it, and a killed job's file starts afresh.
//
// The log counts its users, but cannot tell a dead one from a live one. So a job's members also
// hold a shared lock on an empty second file, which the kernel drops with the process.
import { closeSync, openSync, rmSync } from "node:fs";
import { addToCounter } from "../values.js";
import { tryLock } from "./flock.js";
import type { Locked } from "./log.js";
import { CLOSE_COUNT, EMPTY, MEMBERS, OPEN_COUNT, POP, PUSH } from "./records.js";

export function addTo(file: Locked, key: string, amount: bigint, shownKey = key): bigint {
  const total = addToCounter(shownKey, file.table.get(key), amount);
  file.append([[key, Buffer.from(String(total))]]);
  return total;
}

/** Joining and leaving both happen under the log's exclusive lock. */
export class Membership {
  readonly #path: string;
  readonly #worldSize: number | undefined;
  #lifeline: number | undefined;

  constructor(path: string, worldSize: number | undefined) {
    this.#path = path;
    this.#worldSize = worldSize;
  }

  join(file: Locked): void {
    if (this.#worldSize !== undefined) {
      this.#lifeline = openSync(this.#lifelinePath, "a+");
      if (tryLock(this.#lifeline, "exclusive") && hasOnlyMembers(file)) file.clear();
      tryLock(this.#lifeline, "shared");
    }
    addTo(file, OPEN_COUNT, 1n);
    if (this.#worldSize !== undefined) file.append([[PUSH + MEMBERS, EMPTY]]);
  }

  leave(file: Locked): void {
    if (this.#worldSize !== undefined) {
      file.append([[POP + MEMBERS, EMPTY]]);
      if (!file.table.has(MEMBERS)) rmSync(this.#lifelinePath, { force: true });
    }
    const closed = addTo(file, CLOSE_COUNT, 1n);
    const open = addTo(file, OPEN_COUNT, -1n);
    if (open === 0n && closed >= (this.#worldSize ?? Infinity)) rmSync(this.#path);
  }

  release(): void {
    if (this.#lifeline !== undefined) closeSync(this.#lifeline);
  }

  get #lifelinePath(): string {
    return `${this.#path}.live`;
  }
}

/** Whether the file is in use, and by nobody (such as PyTorch) who could be alive without the lock. */
function hasOnlyMembers({ table }: Locked): boolean {
  const members = table.queueLength(MEMBERS);
  return members > 0 && members >= addToCounter(OPEN_COUNT, table.get(OPEN_COUNT), 0n);
}
