// The one place that decides when a job's workers start, stop and restart, on one node or many.
import { Deadline } from "@rankwise/store/runtime";
import { messageOf } from "../errors.js";
import { isElastic, type JobConfig } from "../job/config.js";
import { describeFailure, nodeFailure, suspects } from "../job/failure.js";
import type { Failure, StuckWorker } from "../job/failure.js";
import { combineFailures } from "../job/report.js";
import { canPresentToken, localRanksOf, type WorkerStore } from "./protocol.js";
import type { FinalInstruction, Generation, NodeHandle, Report, WorkerReport } from "./protocol.js";
import { Supervisor } from "./supervisor.js";

/** How long the other workers get, after one fails, to notice and exit before they are stopped. */
const REACTION_WAIT_MS = 250;
/** How long a rank that its peers blame gets to end with an error of its own. */
const ROOT_CAUSE_WAIT_MS = 2_000;

/** One generation, from its start until the last of its workers has ended. */
interface GenerationState {
  /** By `GROUP_RANK`. A lost node keeps its place until another takes it. */
  readonly handles: NodeHandle[];
  /** A node is here once for each `start` or `add` whose workers have not all ended. */
  running: NodeHandle[];
  readonly failures: Failure[];
  readonly stuck: StuckWorker[];
  /** Lost workers that are yet to be replaced. */
  readonly vacancies: { handle: NodeHandle; localRank: number; rank: number }[];
  /** Left out if a failure stops the generation. */
  supervisor: Supervisor | undefined;
  store?: WorkerStore;
  stoppedFor?: "failure" | "growth";
}

/** Readies an empty store for a generation's workers. */
type OpenStore = (mayNeedToken: boolean) => Promise<WorkerStore>;

function unsupervise(generation: GenerationState): void {
  generation.supervisor?.close();
  generation.supervisor = undefined;
}

export class Coordinator {
  readonly #config: JobConfig;
  readonly #openStore: OpenStore;
  /** In order of arrival, so the first is the coordinator's own node. */
  readonly #handles: NodeHandle[] = [];
  #joinBy: Deadline | undefined;
  #lastCall: Deadline | undefined;
  /** One for each failure of the current generation, which the earliest stops. */
  readonly #stopBy: Deadline[] = [];
  #current: GenerationState | undefined;
  #restarts = 0;
  #finish: FinalInstruction | undefined;

  constructor(config: JobConfig, openStore: OpenStore) {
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
    if (this.#addNodes()) return;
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
    if (!current?.running.includes(handle)) return;
    if (report.type === "stuck") return void current.stuck.push(report.worker);
    if (report.type !== "ended") return this.#noteWorker(current, handle, report);
    current.running.splice(current.running.indexOf(handle), 1);
    this.#concludeIfIdle(current);
  }

  /** Starts a generation with the nodes that have joined, or stops the current one to add them. */
  #admit(): void {
    const { rendezvous, onFailure } = this.#config;
    const current = this.#current;
    if (!current && this.#handles.length < rendezvous.minNodes) return this.#awaitNodes();
    if (!current) return this.#start();
    if (onFailure === "replace") return;
    const newcomers = this.#handles.filter((handle) => !current.handles.includes(handle));
    const nobodyIsDone = current.handles.every(
      (handle) => current.running.includes(handle) || !this.has(handle),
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
    const supervisor = this.#config.onFailure === "stop" ? undefined : new Supervisor(this.#config);
    const running = [...handles];
    const current: GenerationState = {
      handles,
      running,
      failures: [],
      stuck: [],
      vacancies: [],
      supervisor,
    };
    for (const handle of handles) supervisor?.add(handle, localRanksOf(handle.node), false);
    this.#current = current;
    this.#openStore(handles.every(({ node }) => canPresentToken(node))).then(
      (store) => {
        if (this.#finish) return;
        if (current.stoppedFor) {
          current.running = [];
          return this.#concludeIfIdle(current);
        }
        current.store = store;
        for (const handle of handles) {
          handle.send({ type: "start", generation: this.#describe(current, handle) });
        }
      },
      (error: unknown) => this.#end(nodeFailure(messageOf(error))),
    );
  }

  #describe({ handles, store }: GenerationState, handle: NodeHandle): Generation {
    return {
      restarts: this.#restarts,
      nodes: handles.map(({ node: { programs } }) => ({ programs })),
      groupRank: handles.indexOf(handle),
      store: store!,
    };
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
    if (current.running.includes(handle)) {
      current.running = current.running.filter((other) => other !== handle);
      current.supervisor?.remove(handle, failure);
      this.#record(current, failure);
    }
    this.#addNodes();
    this.#concludeIfIdle(current);
  }

  #noteWorker(current: GenerationState, handle: NodeHandle, report: WorkerReport): void {
    const { supervisor } = current;
    const { localRank } = report;
    const tookNewcomers = this.#takesNewcomers(current);
    const wasWaiting = supervisor?.isWaiting(handle, localRank);
    supervisor?.receive(handle, report);
    if (report.type === "failure") {
      const { rank, turnedAway } = report.failure.worker!;
      // The group has closed, or takes no newcomers, so another replacement would fare no better.
      if (wasWaiting && turnedAway)
        return this.#tell(`the group did not let the new rank ${rank} in`);
      if (!wasWaiting || supervisor?.isAtWork) this.#record(current, report.failure);
      current.vacancies.push({ handle, localRank, rank });
    }
    // A newcomer's "joined" can come after the loss of all other members, so vacancies stay open.
    if (!this.#takesNewcomers(current)) return;
    this.#fillVacancies(current);
    if (!tookNewcomers) this.#addNodes();
  }

  #fillVacancies(current: GenerationState): void {
    for (const { handle, localRank, rank } of current.vacancies.splice(0)) {
      if (!this.has(handle)) continue;
      if (this.#restart(`replacing rank ${rank}`)) this.#addWorkers(current, handle, [localRank]);
      else this.#tell("no restart is left to replace it");
    }
  }

  #takesNewcomers({ supervisor }: GenerationState): boolean {
    return this.#config.onFailure === "replace" && !!supervisor?.hasGroup && supervisor.isAtWork;
  }

  #addWorkers(current: GenerationState, handle: NodeHandle, localRanks: number[]): void {
    current.running.push(handle);
    current.supervisor?.add(handle, localRanks, true);
    handle.send({ type: "add", generation: this.#describe(current, handle), localRanks });
  }

  /** Gives the running generation's free places to nodes that have none. Tells whether there were enough. */
  #addNodes(): boolean {
    const current = this.#current;
    if (!current || !this.#takesNewcomers(current)) return false;
    const { handles } = current;
    const { rendezvous } = this.#config;
    for (const handle of this.#handles.filter((each) => !handles.includes(each))) {
      const lost = handles.findIndex((each) => !this.has(each));
      const place = handle.node.nodeRank ?? (lost >= 0 ? lost : handles.length);
      if (place >= rendezvous.maxNodes) return false;
      if (current.store?.needsToken && !canPresentToken(handle.node)) {
        const text = "the running workers' store needs the token, which only Node can present";
        handle.send({ type: "notice", text: `${text}; standing by until all restart` });
        continue;
      }
      const news = `adding the workers of ${handle.node.host}`;
      if (isElastic(rendezvous)) this.#tell(news);
      else if (!this.#restart(news)) {
        handle.send({ type: "notice", text: "no restart is left to add this node; standing by" });
        return false;
      }
      handles[place] = handle;
      this.#addWorkers(current, handle, localRanksOf(handle.node));
    }
    return true;
  }

  /** Counts a restart, if one is left. */
  #restart(why: string, covers?: Failure["covers"]): boolean {
    const { maxRestarts } = this.#config;
    if (this.#restarts >= maxRestarts) return false;
    this.#tell(`restart ${++this.#restarts} of ${maxRestarts}: ${why}`, covers);
    return true;
  }

  #record(current: GenerationState, failure: Failure): void {
    // Workers that see their peers being stopped for a newcomer have not failed.
    if (current.stoppedFor === "growth") return;
    current.failures.push(failure);
    // A replacement would have no group to join, and the others would wait for the lost rank.
    if (this.#config.onFailure === "replace" && !current.supervisor?.hasGroup) unsupervise(current);
    if (current.supervisor) return this.#tell(`lost: ${failure.summary}`);
    const waitMs = failure.worker?.bystander ? ROOT_CAUSE_WAIT_MS : REACTION_WAIT_MS;
    this.#stopBy.push(new Deadline(waitMs, () => this.#stop(current, "failure")));
  }

  #stop(current: GenerationState, reason: "failure" | "growth"): void {
    if (current.stoppedFor) return;
    current.stoppedFor = reason;
    unsupervise(current);
    const instruction = { type: "stop", suspects: suspects(current.failures) } as const;
    for (const handle of current.running) handle.send(instruction);
  }

  #concludeIfIdle({ running, failures, stuck, supervisor, stoppedFor }: GenerationState): void {
    if (running.length > 0) return;
    this.#cancelDeadlines();
    this.#current = undefined;
    if (stoppedFor === "growth") return this.#admit();

    const failure = supervisor ? supervisor.failure() : combineFailures(failures, stuck);
    if (!failure) {
      if (failures.length > 0) this.#tell("the survivors have finished");
      return this.#end();
    }
    if (!failure.worker && isElastic(this.#config.rendezvous)) {
      this.#tell(`restarting because ${failure.summary}`);
    } else if (!this.#restart(describeFailure(failure), failure.covers)) return this.#end(failure);
    this.#admit();
  }

  #end(failure?: Failure): void {
    this.#close({ type: "finish", failure });
  }

  #close(instruction: FinalInstruction): void {
    this.#cancelDeadlines();
    this.#current?.supervisor?.close();
    this.#finish = instruction;
    for (const handle of this.#handles) handle.send(instruction);
  }

  #cancelDeadlines(): void {
    for (const each of [this.#joinBy, this.#lastCall, ...this.#stopBy.splice(0)]) each?.cancel();
    this.#joinBy = this.#lastCall = undefined;
  }

  #tell(text: string, covers?: Failure["covers"]): void {
    for (const handle of this.#handles) handle.send({ type: "notice", text, covers });
  }
}
