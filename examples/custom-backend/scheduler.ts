// Polls the calls of all of a rank's groups: from a timer, or in a loop while one of them blocks.

const NEVER_WOKEN = new Int32Array(new SharedArrayBuffer(4));

export class Scheduler {
  #tasks = new Set();
  #timer;

  /**
   * Runs a generator, which yields whenever it has to wait for mail.
   * @returns {import("@rankwise/core/backend").Pending}
   */
  start(steps, mailbox) {
    const task = { steps, mailbox };
    const done = new Promise((resolve, reject) => Object.assign(task, { resolve, reject }));
    // A caller that blocks gets the error from waitSync instead.
    done.catch(() => {});
    this.#tasks.add(task);
    this.#poll();
    return { done, waitSync: () => this.#waitFor(task) };
  }

  #waitFor(task) {
    while (this.#tasks.has(task)) {
      Atomics.wait(NEVER_WOKEN, 0, 0, 0.1);
      this.#poll();
    }
    if (task.error) throw task.error;
  }

  #poll() {
    // All mail comes in first, so that of two receives for one message the older gets it.
    for (const mailbox of new Set(Array.from(this.#tasks, (task) => task.mailbox)))
      mailbox.collect();
    for (const task of this.#tasks) {
      try {
        if (!task.steps.next().done) continue;
        task.resolve();
      } catch (error) {
        task.reject((task.error = error));
      }
      this.#tasks.delete(task);
    }
    clearTimeout(this.#timer);
    if (this.#tasks.size > 0) this.#timer = setTimeout(() => this.#poll(), 1);
  }
}
