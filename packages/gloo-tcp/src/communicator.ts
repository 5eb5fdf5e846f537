// One group on the engine.
import type { DistError } from "@rankwise/core";
import type {
  Communicator,
  Operation,
  Pending,
  SubgroupContext,
  SurvivorChannel,
  SurvivorListener,
} from "@rankwise/core/backend";
import type { Engine, OpenGroup } from "./engine.js";
import { toNative } from "./failure.js";
import { addon } from "./native.js";

export class GlooCommunicator implements Communicator {
  readonly callClock: Float64Array;
  readonly #engine: Engine;
  readonly #group: OpenGroup;
  readonly #worldRanks: readonly number[];

  constructor(engine: Engine, { id, worldRanks, onFailure }: SubgroupContext) {
    this.callClock = engine.callClock;
    this.#engine = engine;
    this.#group = engine.open(id, worldRanks, onFailure);
    this.#worldRanks = worldRanks;
  }

  get details(): Record<string, string> {
    const all = this.#isOpen ? this.#engine.session.connections() : [];
    const peers = all.filter(({ rank }) => this.#worldRanks.includes(rank));
    const used = ["shared memory", "TCP"].filter((name) =>
      peers.some(({ transport }) => transport === name),
    );
    const counts = Object.entries(this.#isOpen ? this.#engine.session.counts(this.#group.id) : {});
    return {
      transport: used.join(" and ") || "none",
      kernel: addon().kernel,
      coresOnHost: String(this.#engine.coresOnHost),
      peers: String(peers.length),
      messagesSent: String(peers.reduce((sum, { messagesSent }) => sum + messagesSent, 0)),
      ...Object.fromEntries(counts.map(([name, count]) => [name, String(count)])),
    };
  }

  /** Connects to this rank's first neighbours. The rest are called when they are needed. */
  async connect(timeoutMs: number): Promise<void> {
    await this.#engine.start(this.#group, {
      kind: "lifecycle",
      method: "initProcessGroup",
      sequence: 0,
      label: "",
      timeoutMs,
    })?.done;
  }

  run(operation: Operation): void {
    this.#engine.run(this.#group, operation);
  }

  start(operation: Operation): Pending | undefined {
    return this.#engine.start(this.#group, operation);
  }

  skip(sequence: number, reason: string): void {
    this.#engine.session.skip(this.#group.id, sequence, reason);
  }

  subgroup(context: SubgroupContext): Communicator {
    return new GlooCommunicator(this.#engine, context);
  }

  fail(failure: DistError): void {
    if (this.#isOpen) this.#engine.session.fail(this.#group.id, toNative(failure));
  }

  close(): Pending {
    return this.#engine.close(this.#group);
  }

  survivors(listener: SurvivorListener): SurvivorChannel {
    this.#engine.survivors.listen(this.#group.id, this.#worldRanks, listener);
    return {
      send: (to, message) => {
        if (this.#isOpen)
          this.#engine.session.parley(this.#group.id, this.#worldRanks[to]!, message);
      },
    };
  }

  get #isOpen(): boolean {
    return this.#engine.isOpen(this.#group);
  }
}
