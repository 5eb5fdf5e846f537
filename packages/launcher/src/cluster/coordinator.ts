// The one place that decides when a job's workers start, stop and restart, on one node or many.
import { Deadline } from "@rankwise/store/runtime";
import { messageOf } from "../errors.js";
import { isElastic, type JobConfig } from "../job/config.js";
import { describeFailure, nodeFailure, rootCause, survivorsFailure } from "../job/failure.js";
import type { Failure } from "../job/failure.js";
import { countWorkers, type LastOrder, type Member, type Report } from "./protocol.js";

/** How long the others get, after a failure, to notice it and end in their own way. */
const REACTION_WAIT_MS = 250;
/** How long a rank that its peers have lost gets to end with an error of its own. */
const ROOT_CAUSE_WAIT_MS = 2_000;

const DEADLINES = ["join", "lastCall", "reaction", "rootCause"] as const;

/** One generation, from its start until the last of its workers has ended. */
interface Round {
  readonly members: readonly Member[];
  readonly running: Set<Member>;
  readonly failures: Failure[];
  stoppedFor?: "failure" | "growth";
}

export class Coordinator {
  readonly #config: JobConfig;
  readonly #openStore: () => Promise<number>;
  /** In order of arrival, so the first is the coordinator's own node. */
  readonly #members: Member[] = [];
  readonly #deadlines: Partial<Record<(typeof DEADLINES)[number], Deadline>> = {};
  #round: Round | undefined;
  #restarts = 0;
  #finish: LastOrder | undefined;

  /** `openStore` readies an empty store for a generation's workers and gives its port. */
  constructor(config: JobConfig, openStore: () => Promise<number>) {
    this.#config = config;
    this.#openStore = openStore;
  }

  join(member: Member): void {
    if (this.#finish) return member.send(this.#finish);
    this.#members.push(member);
    const { minNodes, maxNodes, lastCallMs } = this.#config.rendezvous;
    const count = this.#members.length;
    if (count >= minNodes) this.#cancel("join");
    const lastCall = () => {
      this.#cancel("lastCall");
      this.#admit();
    };
    if (count > maxNodes) {
      member.send({ type: "notice", text: `the job has its ${maxNodes} nodes; standing by` });
    } else if (count === maxNodes) this.#admit();
    else if (count >= minNodes) this.#deadlines.lastCall ??= new Deadline(lastCallMs, lastCall);
    else this.#admit();
  }

  has(member: Member): boolean {
    return this.#members.includes(member);
  }

  receive(member: Member, report: Report): void {
    if (this.#finish || !this.has(member)) return;
    if (report.type === "leave") return this.#remove(member, report.reason);
    const round = this.#round;
    if (!round?.running.has(member)) return;
    if (report.type === "failure") return this.#record(round, report.failure);
    round.running.delete(member);
    this.#concludeIfIdle(round);
  }

  /** Starts a generation with whoever is here, or makes way for one. */
  #admit(): void {
    const { rendezvous, onFailure } = this.#config;
    const round = this.#round;
    if (!round && this.#members.length < rendezvous.minNodes) return this.#awaitNodes();
    if (!round) return this.#start();
    const newcomers = this.#members.filter((member) => !round.members.includes(member));
    const nobodyIsDone = round.members.every(
      (member) => round.running.has(member) || !this.has(member),
    );
    const isEnding = round.stoppedFor || (onFailure === "stop" && round.failures.length > 0);
    if (newcomers.length === 0 || isEnding || !nobodyIsDone || !isElastic(rendezvous)) return;
    this.#tell(`${newcomers.map(({ node }) => node.host).join(", ")} joined; restarting`);
    this.#stop(round, "growth");
  }

  #awaitNodes(): void {
    const { minNodes, joinTimeoutMs } = this.#config.rendezvous;
    const present = () => {
      const names = this.#members.map(({ node: { host, nodeRank } }) =>
        nodeRank === undefined ? host : `${host} as node ${nodeRank}`,
      );
      return `${names.length} of ${minNodes} nodes (${names.join(", ")})`;
    };
    this.#tell(`waiting with ${present()}`);
    this.#deadlines.join ??= new Deadline(joinTimeoutMs, () =>
      this.#end(nodeFailure(`after ${joinTimeoutMs / 1000} s there are only ${present()}`)),
    );
  }

  #start(): void {
    this.#cancel();
    const members = this.#members
      .slice(0, this.#config.rendezvous.maxNodes)
      .sort((a, b) => (a.node.nodeRank ?? 0) - (b.node.nodeRank ?? 0));
    const round: Round = { members, running: new Set(members), failures: [] };
    this.#round = round;
    this.#openStore().then(
      (storePort) => {
        if (this.#finish) return;
        if (round.stoppedFor) {
          round.running.clear();
          return this.#concludeIfIdle(round);
        }
        const nodes = members.map(({ node: { nprocs, role } }) => ({ nprocs, role }));
        for (const [groupRank, member] of members.entries()) {
          const generation = { restarts: this.#restarts, nodes, groupRank, storePort };
          member.send({ type: "start", generation });
        }
      },
      (error: unknown) => this.#end(nodeFailure(messageOf(error))),
    );
  }

  #remove(member: Member, reason: string): void {
    const failure = nodeFailure(`the node on ${member.node.host} ${reason}`);
    const [own] = this.#members;
    this.#members.splice(this.#members.indexOf(member), 1);
    if (member === own) {
      if (this.#config.onFailure === "stop") return this.#end(failure);
      return this.#close({ type: "dropped", reason: failure.summary });
    }
    const round = this.#round;
    if (!round) return this.#admit();
    if (!round.running.delete(member)) return;
    this.#record(round, failure);
    this.#concludeIfIdle(round);
  }

  #record(round: Round, failure: Failure): void {
    // Workers that see their peers being stopped for a newcomer have not failed.
    if (round.stoppedFor === "growth") return;
    round.failures.push(failure);
    const stop = () => this.#stop(round, "failure");
    if (this.#config.onFailure === "continue") this.#tell(`lost: ${failure.summary}`);
    else if (failure.worker?.bystander)
      this.#deadlines.rootCause ??= new Deadline(ROOT_CAUSE_WAIT_MS, stop);
    else this.#deadlines.reaction ??= new Deadline(REACTION_WAIT_MS, stop);
  }

  #stop(round: Round, reason: "failure" | "growth"): void {
    if (round.stoppedFor) return;
    round.stoppedFor = reason;
    for (const member of round.running) member.send({ type: "stop" });
  }

  #concludeIfIdle({ members, running, failures, stoppedFor }: Round): void {
    if (running.size > 0) return;
    this.#cancel();
    this.#round = undefined;
    if (stoppedFor === "growth") return this.#admit();

    const { onFailure, maxRestarts, rendezvous } = this.#config;
    const failure =
      onFailure === "stop"
        ? rootCause(failures)
        : survivorsFailure(failures, countWorkers(members.map(({ node }) => node)));
    if (!failure) {
      if (failures.length > 0) this.#tell("the survivors have finished");
      return this.#end();
    }
    if (!failure.worker && isElastic(rendezvous)) {
      this.#tell(`restarting because ${failure.summary}`);
    } else if (this.#restarts < maxRestarts) {
      this.#restarts += 1;
      this.#tell(`restart ${this.#restarts} of ${maxRestarts}: ${describeFailure(failure)}`);
    } else return this.#end(failure);
    this.#admit();
  }

  #end(failure?: Failure): void {
    this.#close({ type: "finish", failure });
  }

  #close(lastOrder: LastOrder): void {
    this.#cancel();
    this.#finish = lastOrder;
    for (const member of this.#members) member.send(lastOrder);
  }

  /** Cancels one deadline, or all of them. */
  #cancel(only?: "join" | "lastCall"): void {
    for (const name of only ? [only] : DEADLINES) {
      this.#deadlines[name]?.cancel();
      delete this.#deadlines[name];
    }
  }

  #tell(text: string): void {
    for (const member of this.#members) member.send({ type: "notice", text });
  }
}
