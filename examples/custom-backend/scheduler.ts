// Polls the calls of all of a rank's groups: from a timer, or in a loop while one of them blocks.
import type { Pending } from "@rankwise/core/backend";
import type { Mailbox } from "./mailbox.ts";

/** A call in progress. It yields whenever it has to wait for a message. */
export type Coroutine<Result = void> = Generator<void, Result>;

interface Task {
  readonly coroutine: Coroutine;
  readonly mailbox: Mailbox;
  /** Settles the task's Promise: it rejects if `error` is set. */
  settle?: () => void;
  error?: unknown;
}

/** Nothing notifies this cell, so `Atomics.wait` on it is a blocking sleep. */
const SLEEP_CELL = new Int32Array(new SharedArrayBuffer(4));

export class Scheduler {
  readonly #tasks = new Set<Task>();
  #timer: NodeJS.Timeout | undefined;

  /** Runs a coroutine to its end, collecting the mailbox's messages before each of its steps. */
  start(coroutine: Coroutine, mailbox: Mailbox): Pending {
    const task: Task = { coroutine, mailbox };
    const done = new Promise<void>((resolve, reject) => {
      task.settle = () => (task.error ? reject(task.error) : resolve());
    });
    // A caller that blocks gets the error from waitSync instead.
    done.catch(() => {});
    this.#tasks.add(task);
    this.#poll();
    return { done, waitSync: () => this.#waitFor(task) };
  }

  #waitFor(task: Task): void {
    while (this.#tasks.has(task)) {
      Atomics.wait(SLEEP_CELL, 0, 0, 0.1);
      this.#poll();
    }
    if (task.error) throw task.error;
  }

  #poll(): void {
    // Collect before any task runs, so that the older of two matching receives gets the message.
    const mailboxes = new Set(Array.from(this.#tasks, (task) => task.mailbox));
    for (const mailbox of mailboxes) mailbox.collect();
    for (const task of this.#tasks) {
      try {
        if (!task.coroutine.next().done) continue;
      } catch (error) {
        task.error = error;
      }
      task.settle?.();
      this.#tasks.delete(task);
    }
    clearTimeout(this.#timer);
    if (this.#tasks.size > 0) this.#timer = setTimeout(() => this.#poll(), 1);
  }
}
