// A store's file, and the table that its records add up to.
import {
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import type { Entry } from "../driver.js";
import { Table } from "../table.js";
import { tryLock } from "./flock.js";
import { encodeRecords, isStartOfLog, replayRecords } from "./records.js";

export type Access = "read" | "write" | "create";

/** The file while its lock is held. */
export interface Locked {
  readonly table: Table;
  append(records: readonly Entry[]): void;
  clear(): void;
}

const WRITE = constants.O_RDWR | constants.O_APPEND;
const FLAGS = { read: constants.O_RDONLY, write: WRITE, create: WRITE | constants.O_CREAT };

export class Log {
  readonly #path: string;
  readonly #table = new Table();
  /** How much of the file the table holds. */
  #position = 0;
  #inode: number | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /**
   * Runs `action` under the file's lock, or gives `false` if the lock is taken. It is synchronous so
   * that a blocked event loop never holds the lock, and it opens the file anew because that is what
   * makes NFS show other hosts' writes.
   */
  tryAccess<T>(access: Access, action: (file: Locked) => T): { result: T } | false {
    const fd = openSync(this.#path, FLAGS[access]);
    try {
      if (!tryLock(fd, access === "read" ? "shared" : "exclusive")) return false;
      const stats = fstatSync(fd);
      // The file's last user removed it after this process opened it, but before it got the lock.
      if (stats.nlink === 0) return false;
      this.#catchUp(fd, stats);
      // Nobody is writing, so a partial record at the end will never be finished.
      if (access !== "read" && stats.size > this.#position) ftruncateSync(fd, this.#position);
      return { result: action(this.#locked(fd)) };
    } finally {
      closeSync(fd);
    }
  }

  #catchUp(fd: number, stats: Stats): void {
    if (!stats.isFile()) throw new Error("it is not a regular file");
    this.#inode ??= stats.ino;
    if (stats.ino !== this.#inode || stats.size < this.#position) {
      throw new Error("it was replaced while the store was open");
    }
    const fresh = Buffer.allocUnsafe(stats.size - this.#position);
    for (let filled = 0; filled < fresh.length;) {
      const count = readSync(fd, fresh, filled, fresh.length - filled, this.#position + filled);
      if (count === 0) throw new Error("it was shortened while it was locked");
      filled += count;
    }
    this.#position += replayRecords(fresh, this.#table);
    if (this.#position === 0 && !isStartOfLog(fresh))
      throw new Error("it is not a FileStore's file");
  }

  #locked(fd: number): Locked {
    return {
      table: this.#table,
      append: (records) => {
        const bytes = encodeRecords(records);
        writeFileSync(fd, bytes);
        this.#position += replayRecords(bytes, this.#table);
      },
      clear: () => {
        ftruncateSync(fd, 0);
        this.#table.clear();
        this.#position = 0;
      },
    };
  }
}
