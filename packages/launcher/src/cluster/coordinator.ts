// The one place that decides when a job's workers start, stop and restart, on one node or many.
import { Deadline } from "@rankwise/store/runtime";
import { messageOf } from "../errors.js";
import { isElastic, type JobConfig } from "../job/config.js";
import { describeFailure, nodeFailure, rootCause, survivorsFailure } from "../job/failure.js";
import type { Failure } from "../job/failure.js";
import { countWorkers, type FinalInstruction, type NodeHandle, type Report } from "./protocol.js";

/** How long the other workers get, after one fails, to notice and exit before they are stopped. */
const REACTION_WAIT_MS = 250;
/** How long a rank that its peers have lost gets to end with an error of its own. */
const ROOT_CAUSE_WAIT_MS = 2_000;

/** One generation, from its start until the last of its workers has ended. */
interface GenerationState {
  readonly handles: readonly NodeHandle[];
  readonly running: Set<NodeHandle>;
  readonly failures: Failure[];
  stoppedFor?: "failure" | "growth";
}

export class Coordinator {
  readonly #config: JobConfig;
  readonly #openStore: () => Promise<number>;
  /** In order of arrival, so the first is the coordinator's own node. */
  readonly #handles: NodeHandle[] = [];
  #joinBy: Deadline | undefined;
  #lastCall: Deadline | undefined;
  /** One for each failure of the current generation, which the earliest stops. */
  readonly #stopBy: Deadline[] = [];
  #current: GenerationState | undefined;
  #restarts = 0;
  #finish: FinalInstruction | undefined;

  /** `openStore` readies an empty store for a generation's workers and gives its port. */
  constructor(config: JobConfig, openStore: () => Promise<number>) {
    this.#config = config;
    this.#openStore = openStore;
  }

  join(handle: NodeHandle): void {
    if (this.#finish) return handle.send(this.#finish);
    this.#handles.push(handle);
    const { minNodes, maxNodes, lastCallMs } = this.#config.rendezvous;
    const count = this.#handles.length;
    if (count >= minNodes) {
      this.#joinBy?.cancel();
      this.#joinBy = undefined;
    }
    if (count > maxNodes) {
      handle.send({ type: "notice", text: `the job has its ${maxNodes} nodes; standing by` });
    } else if (count === maxNodes || count < minNodes) this.#admit();
    else {
      this.#lastCall ??= new Deadline(lastCallMs, () => {
        this.#lastCall = undefined;
        this.#admit();
      });
    }
  }

  has(handle: NodeHandle): boolean {
    return this.#handles.includes(handle);
  }

  receive(handle: NodeHandle, report: Report): void {
    if (this.#finish || !this.has(handle)) return;
    if (report.type === "leave") return this.#remove(handle, report.reason);
    const current = this.#current;
    if (!current?.running.has(handle)) return;
    if (report.type === "failure") return this.#record(current, report.failure);
    current.running.delete(handle);
    this.#concludeIfIdle(current);
  }

  /** Starts a generation with the nodes that have joined, or stops the current one to add them. */
  #admit(): void {
    const { rendezvous, onFailure } = this.#config;
    const current = this.#current;
    if (!current && this.#handles.length < rendezvous.minNodes) return this.#awaitNodes();
    if (!current) return this.#start();
    const newcomers = this.#handles.filter((handle) => !current.handles.includes(handle));
    const nobodyIsDone = current.handles.every(
      (handle) => current.running.has(handle) || !this.has(handle),
    );
    const isEnding = current.stoppedFor || (onFailure === "stop" && current.failures.length > 0);
    if (newcomers.length === 0 || isEnding || !nobodyIsDone || !isElastic(rendezvous)) return;
    this.#tell(`${newcomers.map(({ node }) => node.host).join(", ")} joined; restarting`);
    this.#stop(current, "growth");
  }

  #awaitNodes(): void {
    const { minNodes, joinTimeoutMs } = this.#config.rendezvous;
    const present = () => {
      const names = this.#handles.map(({ node: { host, nodeRank } }) =>
        nodeRank === undefined ? host : `${host} as node ${nodeRank}`,
      );
      return `${names.length} of ${minNodes} nodes (${names.join(", ")})`;
    };
    this.#tell(`waiting with ${present()}`);
    this.#joinBy ??= new Deadline(joinTimeoutMs, () =>
      this.#end(nodeFailure(`after ${joinTimeoutMs / 1000} s there are only ${present()}`)),
    );
  }

  #start(): void {
    this.#cancelDeadlines();
    const handles = this.#handles
      .slice(0, this.#config.rendezvous.maxNodes)
      .sort((a, b) => (a.node.nodeRank ?? 0) - (b.node.nodeRank ?? 0));
    const current: GenerationState = { handles, running: new Set(handles), failures: [] };
    this.#current = current;
    this.#openStore().then(
      (storePort) => {
        if (this.#finish) return;
        if (current.stoppedFor) {
          current.running.clear();
          return this.#concludeIfIdle(current);
        }
        const nodes = handles.map(({ node: { nprocs, role } }) => ({ nprocs, role }));
        for (const [groupRank, handle] of handles.entries()) {
          const generation = { restarts: this.#restarts, nodes, groupRank, storePort };
          handle.send({ type: "start", generation });
        }
      },
      (error: unknown) => this.#end(nodeFailure(messageOf(error))),
    );
  }

  #remove(handle: NodeHandle, reason: string): void {
    const failure = nodeFailure(`the node on ${handle.node.host} ${reason}`);
    const [own] = this.#handles;
    this.#handles.splice(this.#handles.indexOf(handle), 1);
    if (handle === own) {
      if (this.#config.onFailure === "stop") return this.#end(failure);
      return this.#close({ type: "dropped", reason: failure.summary });
    }
    const current = this.#current;
    if (!current) return this.#admit();
    if (!current.running.delete(handle)) return;
    this.#record(current, failure);
    this.#concludeIfIdle(current);
  }

  #record(current: GenerationState, failure: Failure): void {
    // Workers that see their peers being stopped for a newcomer have not failed.
    if (current.stoppedFor === "growth") return;
    current.failures.push(failure);
    if (this.#config.onFailure === "continue") return this.#tell(`lost: ${failure.summary}`);
    const waitMs = failure.worker?.bystander ? ROOT_CAUSE_WAIT_MS : REACTION_WAIT_MS;
    this.#stopBy.push(new Deadline(waitMs, () => this.#stop(current, "failure")));
  }

  #stop(current: GenerationState, reason: "failure" | "growth"): void {
    if (current.stoppedFor) return;
    current.stoppedFor = reason;
    for (const handle of current.running) handle.send({ type: "stop" });
  }

  #concludeIfIdle({ handles, running, failures, stoppedFor }: GenerationState): void {
    if (running.size > 0) return;
    this.#cancelDeadlines();
    this.#current = undefined;
    if (stoppedFor === "growth") return this.#admit();

    const { onFailure, maxRestarts, rendezvous } = this.#config;
    const failure =
      onFailure === "stop"
        ? rootCause(failures)
        : survivorsFailure(failures, countWorkers(handles.map(({ node }) => node)));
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

  #close(instruction: FinalInstruction): void {
    this.#cancelDeadlines();
    this.#finish = instruction;
    for (const handle of this.#handles) handle.send(instruction);
  }

  #cancelDeadlines(): void {
    for (const each of [this.#joinBy, this.#lastCall, ...this.#stopBy.splice(0)]) each?.cancel();
    this.#joinBy = this.#lastCall = undefined;
  }

  #tell(text: string): void {
    for (const handle of this.#handles) handle.send({ type: "notice", text });
  }
}
