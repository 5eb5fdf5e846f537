// One group on the engine: its communicator, which is also its control plane.
import { DistError } from "@rankwise/core";
import { ANY_RANK } from "@rankwise/core/backend";
import type {
  Communicator,
  ControlPlane,
  ObjectExchange,
  Operation,
  Pending,
  SubgroupContext,
  SurvivorChannel,
  SurvivorListener,
} from "@rankwise/core/backend";
import type { Engine, OpenGroup } from "./engine.js";
import { toNative } from "./failure.js";
import { lifecycle } from "./record.js";

export class GlooCommunicator implements Communicator, ControlPlane {
  readonly controlPlane: ControlPlane = this;
  readonly callClock: Float64Array;
  readonly #engine: Engine;
  readonly #group: OpenGroup;
  readonly #worldRanks: readonly number[];
  #closing: Pending | undefined;

  constructor(engine: Engine, { id, worldRanks, onFailure }: SubgroupContext) {
    this.callClock = engine.callClock;
    this.#engine = engine;
    this.#group = engine.open(id, worldRanks, onFailure);
    this.#worldRanks = worldRanks;
  }

  get details(): Record<string, string> {
    const { sharedMemoryPeers, tcpPeers, ucxPeers, ...counts } = this.#isOpen
      ? this.#engine.native.statistics(this.#group.id)
      : { sharedMemoryPeers: 0, tcpPeers: 0, ucxPeers: 0, messagesSent: 0 };
    const used = [
      sharedMemoryPeers > 0 && "shared memory",
      tcpPeers > 0 && "TCP",
      ucxPeers > 0 && "UCX",
    ];
    return {
      transport: used.filter(Boolean).join(" and ") || "none",
      kernel: this.#engine.kernel,
      coresOnHost: String(this.#engine.coresOnHost),
      peers: String(sharedMemoryPeers + tcpPeers + ucxPeers),
      ...Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, String(count)])),
    };
  }

  attach(dataPlane: object): void {
    this.#engine.native.attach(this.#group.id, dataPlane);
  }

  setUp(job: number, timeoutMs: number): Pending | undefined {
    return this.#engine.start(this.#group, lifecycle("initProcessGroup", timeoutMs), job);
  }

  run(operation: Operation, job = 0): void {
    if (operation.kind === "objects") this.#checkAllRunNode(operation);
    this.#engine.run(this.#group, operation, job);
  }

  start(operation: Operation, job = 0): Pending | undefined {
    if (operation.kind === "objects") this.#checkAllRunNode(operation);
    return this.#engine.start(this.#group, operation, job);
  }

  skip(sequence: number, reason: string): void {
    this.#engine.skip(this.#group, sequence, reason);
  }

  subgroup(context: SubgroupContext): GlooCommunicator {
    return new GlooCommunicator(this.#engine, context);
  }

  fail(failure: DistError): void {
    if (this.#isOpen) this.#engine.native.fail(this.#group.id, toNative(failure));
  }

  close(): Pending {
    return (this.#closing ??= this.#engine.close(this.#group));
  }

  survivors(listener: SurvivorListener): SurvivorChannel {
    this.#engine.survivors.listen(this.#group.id, this.#worldRanks, listener);
    return {
      send: (to, message) => {
        if (this.#isOpen)
          this.#engine.native.sendRecovery(this.#group.id, this.#worldRanks[to]!, message);
      },
    };
  }

  /** A collective involves every member, even one that this rank exchanges nothing with. */
  #checkAllRunNode({ sequence, sends, receives }: ObjectExchange): void {
    const ranks = this.#worldRanks;
    const { peer } = (sends[0] ?? receives[0])!;
    if (peer === ANY_RANK) return;
    const involved = sequence > 0 ? ranks : [ranks[peer]!];
    const foreign = involved.find((rank) => this.#engine.peers[rank]!.binding);
    if (foreign === undefined) return;
    throw new DistError(
      "ERR_DIST_UNSUPPORTED",
      `objects cannot cross languages, and rank ${foreign} runs ${this.#engine.peers[foreign]!.binding}. ` +
        "Send bytes, such as JSON text, in a uint8 tensor, or use a group of Node ranks alone",
    );
  }

  get #isOpen(): boolean {
    return this.#engine.isOpen(this.#group);
  }
}
