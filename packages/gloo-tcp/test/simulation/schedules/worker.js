// The program that every rank runs, as a user would write it, and the notes that the checks read.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { SimulatedProcess, now, sleep, trace } from "./runtime.js";

const LENGTH = 4;
const MOST_GROUPS = 200;
const names = (workers) => workers.map(({ name }) => name).join(" ");
const valueOf = (worker, step, index) =>
  Math.imul(worker.id + 1, 2654435761 + 2 * (step * LENGTH + index)) >> 8;

export class Worker extends SimulatedProcess {
  engines = [];
  /** The groups that it has been in, in order. */
  memberships = [];
  calledDeadAlive = [];
  longestCall = { ms: 0 };
  /** "finished", "left out", "not admitted", "killed", or an error that no program expects. */
  outcome;
  endedAt = Infinity;
  #job;

  constructor(job, host) {
    super(host);
    this.#job = job;
    this.onNotified = () => {
      for (const { isStopped, takeEvents } of this.engines) if (!isStopped) takeEvents();
    };
  }

  start(meeting) {
    this.isStarted = true;
    this.isNewcomer = meeting.join === true;
    this.post(() => this.#main(meeting).catch((error) => this.end(error)));
  }

  end(outcome) {
    if (this.hasEnded) return;
    trace(`${this.name} ends: ${outcome}`);
    this.outcome = outcome;
    this.endedAt = now;
    this.kill();
  }

  /** As `process.exit(1)` does. */
  exit(outcome) {
    this.post(() => {
      for (const { isStarted, isStopped, native } of this.engines)
        if (isStarted && !isStopped) native.announceExit();
      this.end(outcome);
    });
  }

  async #main(meeting) {
    const { heartbeatTimeoutMs, timeoutMs, elastic, quorum, closesWhenLeftOut } =
      this.#job.schedule;
    const backend = glooTcp({ heartbeatTimeoutMs, sharedMemory: false });
    const store = this.#job.store.connect(timeoutMs);
    let group;
    try {
      group = await initProcessGroup({ backend, store, timeoutMs, elastic, ...meeting });
    } catch (error) {
      if (!this.isNewcomer || error.code !== "ERR_DIST_RENDEZVOUS") throw error;
      trace(`${this.name}: ${error.message}`);
      return this.exit("not admitted");
    }
    let membership = this.#enter(group, "init");
    await this.#job.started(this);

    for (;;) {
      let next;
      let how = "grow";
      try {
        next = await this.#train(group, membership);
        if (!next) break;
      } catch (error) {
        if (!error.code?.startsWith("ERR_DIST_")) throw error;
        trace(`${this.name} fails: ${error.message}`);
        membership.failure = { time: now, cause: error.cause ?? error };
        how = "shrink";
        next = error.code === "ERR_DIST_NO_QUORUM" ? undefined : await this.#shrink(group, quorum);
      }
      if (!next) {
        membership.leftOutAt = now;
        if (closesWhenLeftOut) await this.#close(group);
        return this.exit("left out");
      }
      membership = this.#enter(next, how);
      await this.#close(group);
      group = next;
    }
    this.#job.finishedAt = Math.min(this.#job.finishedAt, now);
    await this.#close(group);
    this.exit("finished");
  }

  /** Gives the grown group, or nothing once the job is done. */
  async #train(group, membership) {
    const job = this.#job;
    for (let step = 0; ; step++) {
      const values = Int32Array.from({ length: LENGTH }, (_, index) => valueOf(this, step, index));
      values[0] = Number(now >= job.endsAt);
      await this.#timed("allReduce", group.allReduce(values));
      membership.steps++;
      for (let index = 1; index < LENGTH; index++) {
        const sum = membership.members.reduce((sum, each) => sum + valueOf(each, step, index), 0);
        if (values[index] !== (sum | 0))
          membership.wrongData = `step ${step} gave ${values.join()}`;
      }
      if (values[0] > 0) return undefined;
      const grown = job.schedule.elastic && (await this.#timed("grow", group.grow()));
      if (grown) return grown;
      await sleep(job.nextStepAt() - now);
    }
  }

  async #shrink(group, quorum) {
    try {
      return await this.#timed("shrink", group.shrink(quorum === "strict" ? { quorum } : {}));
    } catch (error) {
      if (error.code !== "ERR_DIST_NO_QUORUM") throw error;
      trace(`${this.name}: ${error.message}`);
      return undefined;
    }
  }

  /** It may reject with a failure that came after the last call. */
  async #close(group) {
    await this.#timed("close", group.close()).catch((error) => {
      if (!error.code?.startsWith("ERR_DIST_")) throw error;
      trace(`${this.name}: ${error.message}`);
      this.closeError = error;
    });
  }

  async #timed(method, call) {
    const start = this.runningMs;
    try {
      return await call;
    } finally {
      const ms = this.runningMs - start;
      if (ms > this.longestCall.ms) this.longestCall = { method, ms, time: now };
    }
  }

  #enter({ recovery }, how) {
    const parent = this.memberships.at(-1);
    const membership = {
      ...this.lastOpened,
      worker: this,
      time: now,
      how,
      parent,
      recovery,
      steps: 0,
    };
    trace(`${this.name} enters group ${membership.id} of ${names(membership.members)} by ${how}`);
    if (this.memberships.push(membership) > MOST_GROUPS) throw new Error("it shrinks without end");
    return membership;
  }
}
