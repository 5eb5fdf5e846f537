// Who has a store's file open: the last to leave removes it, and a killed job's file starts afresh.
//
// The log counts its users, but cannot tell a dead one from a live one. So a job's processes also
// hold a shared lock on an empty second file, which the kernel drops with the process.
import { closeSync, openSync, rmSync } from "node:fs";
import { addToCounter, unlessEmpty } from "../values.js";
import { tryLock } from "./flock.js";
import type { Locked } from "./log.js";
import { CLOSE_COUNT, EMPTY, LOCK_HOLDERS, OPEN_COUNT, POP, PUSH } from "./records.js";

export function addTo(file: Locked, key: string, amount: bigint, shownKey = key): bigint {
  const total = addToCounter(shownKey, unlessEmpty(file.table.get(key)), amount);
  file.append([[key, Buffer.from(String(total))]]);
  return total;
}

/** Joining and leaving both happen under the log's exclusive lock. */
export class FileUsers {
  readonly #path: string;
  readonly #worldSize: number | undefined;
  #liveLock: number | undefined;

  constructor(path: string, worldSize: number | undefined) {
    this.#path = path;
    this.#worldSize = worldSize;
  }

  join(file: Locked): void {
    if (this.#worldSize !== undefined) {
      this.#liveLock = openSync(this.#liveLockPath, "a+");
      if (tryLock(this.#liveLock, "exclusive") && hasOnlyLockHolders(file)) file.clear();
      tryLock(this.#liveLock, "shared");
    }
    addTo(file, OPEN_COUNT, 1n);
    if (this.#worldSize !== undefined) file.append([[PUSH + LOCK_HOLDERS, EMPTY]]);
  }

  leave(file: Locked): void {
    if (this.#worldSize !== undefined) {
      file.append([[POP + LOCK_HOLDERS, EMPTY]]);
      if (!file.table.has(LOCK_HOLDERS)) rmSync(this.#liveLockPath, { force: true });
    }
    const closed = addTo(file, CLOSE_COUNT, 1n);
    const open = addTo(file, OPEN_COUNT, -1n);
    if (open === 0n && closed >= (this.#worldSize ?? Infinity)) rmSync(this.#path);
  }

  release(): void {
    if (this.#liveLock !== undefined) closeSync(this.#liveLock);
  }

  get #liveLockPath(): string {
    return `${this.#path}.live`;
  }
}

/** Whether the file has users, and every one took the `.live` lock. PyTorch's processes do not. */
function hasOnlyLockHolders({ table }: Locked): boolean {
  const holders = table.queueLength(LOCK_HOLDERS);
  return holders > 0 && holders >= addToCounter(OPEN_COUNT, table.get(OPEN_COUNT), 0n);
}
