// Runs one schedule: starts its workers, brings its faults about, and keeps what happened.
import { inspect } from "node:util";
import { engines } from "./engines.js";
import { SimulatedProcess, begin, now, runUntil, simulator, trace } from "./runtime.js";
import { StoreServer } from "./store.js";
import { Worker } from "./worker.js";

/** faults.h's `FaultKind`. */
const [LOSS, DELAY, DATA_LOSS, RESET, REFUSAL, NAT] = [0, 1, 2, 3, 4, 5];
const PACKET_FAULTS = {
  outage: LOSS,
  oneWayLoss: LOSS,
  loss: LOSS,
  dataLoss: DATA_LOSS,
  delay: DELAY,
  refusal: REFUSAL,
  firewall: RESET,
  oneWayFirewall: RESET,
  nat: NAT,
};
/** Of the store, and of the timers that bring faults about. No fault reaches it. */
const SPARE_HOST = 127;

const directionsOf = ({ side, others, way }) =>
  [way !== "in" && [side, others], way !== "out" && [others, side]].filter(Boolean);

export class Job {
  /** The first ranks, and then the newcomers. */
  workers = [];
  /** When all had connected. The schedule's times count from here. */
  startedAt = Infinity;
  /** When the first rank was through its last step. */
  finishedAt = Infinity;
  /** What was thrown where no program could catch it. */
  uncaught = [];
  #starting = [];

  constructor(schedule) {
    this.schedule = schedule;
  }

  get endsAt() {
    return this.startedAt + this.schedule.lasts;
  }

  async run() {
    const { seed, longestDelayMs, hosts, timeoutMs, faults } = this.schedule;
    begin(seed, longestDelayMs);
    engines.clear();
    const joins = faults.filter(({ kind }) => kind === "join").sort((a, b) => a.worker - b.worker);
    this.workers = [...hosts, ...joins.map(({ host }) => host)].map(
      (host) => new Worker(this, host),
    );
    for (const rank of hosts.keys()) this.workers[rank].start({ rank, worldSize: hosts.length });
    this.store = new StoreServer(SPARE_HOST);
    this.chance = new SimulatedProcess(SPARE_HOST);

    const isOver = () => now >= this.endsAt && !this.workers.some((each) => this.awaits(each));
    if (await runUntil(() => this.startedAt < Infinity, timeoutMs))
      await runUntil(isOver, this.endsAt + 4 * timeoutMs);

    // Ended processes run again here, behind their closed sockets, so that their memory is freed.
    trace("the run is over");
    for (const { owner, native } of engines.values()) {
      simulator.thaw(owner.id);
      owner.enter();
      native.stop();
    }
    this.digest = simulator.end();
  }

  /** Whether the worker has yet to come to its end. */
  awaits({ hasEnded, isPausedForGood, isNewcomer, memberships }) {
    const waitsToJoin = isNewcomer && memberships.length === 0;
    return !hasEnded && !isPausedForGood && (!waitsToJoin || this.schedule.awaitsNewcomers);
  }

  /** Resolves when the worker may take its first step. */
  started(worker) {
    if (worker.isNewcomer) return undefined;
    return new Promise((resolve) => {
      if (this.#starting.push(() => worker.post(resolve)) < this.schedule.hosts.length) return;
      this.startedAt = now;
      for (const start of this.#starting) start();
      for (const fault of this.schedule.faults)
        this.chance.post(() => this.#apply(fault), fault.at);
    });
  }

  nextStepAt() {
    const { stepMs, computeUntil } = this.schedule;
    const next = (Math.floor((now - this.startedAt) / stepMs) + 1) * stepMs;
    return this.startedAt + Math.max(next, computeUntil);
  }

  #apply(fault) {
    trace(`fault: ${inspect(fault, { breakLength: Infinity, compact: true })}`);
    const { kind, side, others, lasts, probability = 1, ms = 0 } = fault;
    const worker = this.workers[fault.worker];
    const started = this.workers.filter(({ isStarted }) => isStarted);
    if (fault.cutsStore) this.store.cutOff(side, now + lasts);
    switch (kind) {
      case "join":
        return worker.start({ join: true });
      case "kill":
        return worker.end("killed");
      case "exit":
        return worker.exit("killed");
      case "pause":
        return this.#pause([worker], lasts);
      case "stopAll":
        return this.#pause(started, lasts);
      case "crash":
        simulator.crash(side[0], lasts);
        return started.forEach((each) => each.host === side[0] && each.end("killed"));
      case "natFlush":
        return simulator.forgetFlows(side, others);
    }
    for (const [from, to] of directionsOf(fault)) {
      if (kind === "reset") simulator.resetConnections(to, from, probability);
      else simulator.addFault(PACKET_FAULTS[kind], from, to, lasts, probability, ms);
    }
  }

  #pause(workers, lasts) {
    for (const worker of workers) {
      worker.pause();
      if (lasts === Infinity) worker.isPausedForGood = true;
      else this.chance.post(() => worker.resume(), lasts);
    }
  }
}
