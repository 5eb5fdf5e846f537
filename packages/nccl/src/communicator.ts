// One group's share of the backend: it plans each operation as a job, for its control plane to run.
import { DistError } from "@rankwise/core";
import type {
  Communicator,
  ControlPlane,
  Operation,
  Pending,
  SubgroupContext,
  SurvivorChannel,
  SurvivorListener,
} from "@rankwise/core/backend";
import { awaitQueuedIfShared, streamFor } from "./cuda-stream.js";
import { native } from "./native.js";
import type { DataPlane, StreamHandle } from "./native.js";
import { hasPlan, planCollective } from "./plan/collectives.js";
import type { Position } from "./plan/collectives.js";
import { Loopback } from "./plan/loopback.js";
import { Program } from "./plan/program.js";
import { planTransfers } from "./plan/transfers.js";

/** What all groups of one world share on this rank. */
export interface WorldSettings {
  readonly version: string;
  readonly device: number;
  readonly checkCalls: boolean;
  readonly heartbeatTimeoutMs: number | undefined;
}

export class NcclCommunicator implements Communicator {
  readonly details: Readonly<Record<string, string>>;
  readonly controlPlane: ControlPlane;
  readonly callClock: Float64Array | undefined;
  readonly #settings: WorldSettings;
  readonly #worldRanks: readonly number[];
  readonly #position: Position;
  readonly #dataPlane: DataPlane;
  readonly #loopback: Loopback;
  #hasFailed = false;

  constructor(
    settings: WorldSettings,
    controlPlane: ControlPlane,
    { rank, worldRanks, split }: Pick<SubgroupContext, "rank" | "worldRanks" | "split">,
    parent?: NcclCommunicator,
  ) {
    const { version, device, checkCalls, heartbeatTimeoutMs = 0 } = settings;
    const size = worldRanks.length;
    this.details = { version, device: `${device}`, checkCalls: `${checkCalls}` };
    this.controlPlane = controlPlane;
    this.callClock = controlPlane.callClock;
    this.#settings = settings;
    this.#worldRanks = worldRanks;
    this.#position = { rank, size, device };
    this.#loopback = new Loopback(worldRanks[rank]!, device);
    this.#dataPlane = native().createGroup(device, rank, size, checkCalls, heartbeatTimeoutMs);
    if (parent && parent.#hasFailed) this.#inheritFrom(parent);
    else if (parent && split) native().inheritSplit(this.#dataPlane, parent.#dataPlane, split);
    controlPlane.attach(this.#dataPlane);
  }

  /** Makes the communicator for collectives now, and not at the first of them. */
  async setUp(timeoutMs: number): Promise<void> {
    const program = new Program();
    program.beginPart("collective");
    await this.controlPlane.setUp(this.#prepare(program), timeoutMs)?.done;
  }

  run(operation: Operation): void {
    if (operation.method === "sendObject") this.start(operation);
    else this.controlPlane.run(operation, this.#jobOf(operation));
  }

  start(operation: Operation): Pending | undefined {
    const pending = this.controlPlane.start(operation, this.#jobOf(operation));
    if (operation.stream) awaitQueuedIfShared(operation.stream);
    // An object of any size is sent without waiting for its receive. Its bytes are a copy.
    return operation.method === "sendObject" ? undefined : pending;
  }

  skip(sequence: number, reason: string): void {
    this.controlPlane.skip(sequence, reason);
  }

  split(color: number | null, key: number): number {
    // NCCL takes 32-bit integers. A group that this makes differently gets a new communicator.
    const fits = color !== null && color < 2 ** 31;
    return native().split(this.#dataPlane, fits ? color : undefined, key | 0);
  }

  subgroup(context: SubgroupContext): Communicator {
    const controlPlane = context.controlPlane ?? this.controlPlane.subgroup(context);
    return new NcclCommunicator(this.#settings, controlPlane, context, this);
  }

  fail(failure: DistError): void {
    this.#hasFailed = true;
    this.controlPlane.fail(failure);
  }

  close(): Pending {
    return this.controlPlane.close();
  }

  survivors(listener: SurvivorListener): SurvivorChannel {
    return this.controlPlane.survivors(listener);
  }

  /** A failed group's only children are its survivors. NCCL's shrink must leave some rank out. */
  #inheritFrom(failed: NcclCommunicator): void {
    const survivors = new Set(this.#worldRanks);
    const lost = failed.#worldRanks.flatMap((member, rank) => (survivors.has(member) ? [] : rank));
    if (lost.length > 0)
      native().inheritRevoked(this.#dataPlane, failed.#dataPlane, Int32Array.from(lost));
  }

  /** The control plane itself carries objects, and host arrays in a collective that NCCL lacks. */
  #jobOf(operation: Operation): number | undefined {
    if (operation.kind === "objects") return undefined;
    if (operation.kind === "collective" && !hasPlan(operation)) {
      if (operation.device === "cpu") return undefined;
      const message = `the backend nccl has ${operation.method} only for host arrays. Copy the tensor to one`;
      throw new DistError("ERR_DIST_UNSUPPORTED", message);
    }
    const stream = operation.stream && streamFor(operation.stream, this.#position.device);
    return operation.kind === "collective"
      ? this.#prepare(planCollective(operation, this.#position), stream)
      : this.#prepare(planTransfers(operation, this.#position, this.#loopback), stream);
  }

  #prepare(program: Program, stream?: StreamHandle): number {
    return native().prepare(this.#dataPlane, program.numbers, program.regions, stream);
  }
}
