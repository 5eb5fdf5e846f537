// The contract between a process group and the backends that move its data.
import type { DistError } from "../errors.js";
import type { RendezvousInfo } from "../rendezvous/types.js";
import type { Capabilities } from "./capabilities.js";
import type { Operation } from "./operation.js";

/** The version of the backend interface. Within one version, it gains only optional members. */
export const BACKEND_INTERFACE_VERSION = 1;

export interface Backend {
  readonly name: string;
  /** The `BACKEND_INTERFACE_VERSION` that it was written for, as a literal. */
  readonly interfaceVersion: number;
  /** Its own device first, then any that it can serve when no other backend does. */
  readonly devices: readonly string[];
  /** What it can run. Core refuses anything else with `ERR_DIST_UNSUPPORTED`. */
  readonly capabilities?: Capabilities | undefined;
  /**
   * Connects the ranks, which all call it at once. `context.store` is closed afterwards.
   * `grow()` calls it again, for a new world, while the earlier one is open.
   */
  connect(context: ConnectContext): Promise<Communicator>;
}

export interface GroupContext {
  /** Tells of a failure that arrived while no call may have been waiting. */
  readonly onFailure: (failure: DistError) => void;
  /** The group's control plane, if the backend that serves host tensors offers one. */
  readonly controlPlane?: ControlPlane | undefined;
}

export interface ConnectContext extends RendezvousInfo, GroupContext {
  readonly timeoutMs: number;
  /**
   * Fires, with a `DistError`, when `grow()` gives the new group up, so that `connect` can stop and
   * free what it holds. A communicator that it gives afterwards is failed and closed.
   */
  readonly signal?: AbortSignal | undefined;
}

export interface SubgroupContext extends GroupContext {
  /** 64 bits, the same on all members and unique in the world. */
  readonly id: bigint;
  readonly rank: number;
  /** Each member's rank in the world. */
  readonly worldRanks: readonly number[];
  /** What the parent's `split` gave for this group, if it was called. */
  readonly split?: number | undefined;
}

/** Something that goes on in the background, whether or not the event loop turns. */
export interface Pending {
  /** Once it settles, nothing touches the operation's buffers. */
  readonly done: Promise<void>;
  /** Blocks until the work has ended, and throws what `done` rejects with. `done` still settles. */
  waitSync(): void;
  /** Calls one listener when the work has settled, never synchronously. Cheaper than `done`. */
  listen?(listener: SettleListener): void;
  /** Called when the program awaits the call, so the JavaScript thread may be free to do the work. */
  awaited?(): void;
  /**
   * Makes a `probe` or `messages` give up, unless it has found its message: it then succeeds with
   * nothing. It does the same at its timeout, at `close`, and when all that it waits for have left.
   */
  cancel?(): void;
}

export interface SettleListener {
  /** Called once, whether the work has succeeded or failed. */
  onSettled(): void;
}

/**
 * One group's share of a backend. It throws and rejects with `DistError`s, whose `worldRanks` and
 * messages use the world's numbering. `ERR_DIST_UNSUPPORTED` and `ERR_DIST_INVALID_ARGUMENT` refuse
 * one call before anything is sent. Any other code is a failure of the group, which the
 * communicator tells the other members of, and with which it ends all pending and later calls.
 */
export interface Communicator {
  /** What the backend would tell a curious user, such as its transport. */
  readonly details?: Readonly<Record<string, string>>;
  /**
   * The backend sets element 0 to the time in milliseconds as each `run` or `start` begins. It may
   * have any origin, and be up to 10 ms coarse. The recorder then reads its own clock less often.
   */
  readonly callClock?: Float64Array | undefined;
  /** The control plane that supervises it, whether its own or borrowed. */
  readonly controlPlane?: ControlPlane | undefined;
  /** Blocks until the operation is complete. */
  run(operation: Operation): void;
  /** Starts the operation. Returns nothing if it is already complete. */
  start(operation: Operation): Pending | undefined;
  /**
   * This rank's collective number `sequence` will never come here, because it was refused or went
   * to another backend. A member that does make it here has a mismatch, and `reason` explains it.
   * It may be told the same number twice, and is not told of a call that its control plane runs.
   */
  skip(sequence: number, reason: string): void;
  /**
   * Tells of a `split()`, or of an axis of a `mesh()`, in which all members take part. Each calls it
   * at the same place among its collectives. The result comes back in the sub-group's context.
   */
  split?(color: number | null, key: number): number;
  /** Makes a sub-group's communicator, on its members only, without waiting for them or the event loop. */
  subgroup(context: SubgroupContext): Communicator;
  /** Fails the group on every member, unless it has failed or finished closing already. */
  fail(failure: DistError): void;
  /**
   * Finishes what is pending, delivers what was sent, and frees everything, even if it then rejects
   * with the group's failure. Other communicators, sub-groups included, live on until their own close.
   */
  close(): Pending;
  /** Lets the members of a failed group talk, for `shrink()`. Called at most once, before `close`. */
  survivors?(listener: SurvivorListener): SurvivorChannel;
}

/**
 * One group's supervision: it orders and compares calls, enforces timeouts, watches the ranks, gives
 * one verdict on a failure, and closes the group. It works while JavaScript is blocked.
 *
 * With no `job`, it runs an operation itself, as any communicator does. Several communicators may
 * share it, so each of them may `fail` and `close` it.
 */
export interface ControlPlane extends Required<
  Pick<Communicator, "skip" | "fail" | "close" | "survivors">
> {
  /** As a communicator's, for those that hand it their operations. */
  readonly callClock?: Float64Array | undefined;
  /**
   * Gives the group its one data plane: a Node-API external that points to a `rankwise_data_plane`
   * of gloo-tcp's `rankwise.h`.
   */
  attach(dataPlane: object): void;
  /** Supervises a job in which all members set the data plane up. */
  setUp(job: number, timeoutMs: number): Pending | undefined;
  /**
   * Blocks until the operation is complete. `job`, from 1 to 2³² − 1, is the data plane's number for
   * the work that moves its data.
   */
  run(operation: Operation, job?: number): void;
  /** Starts the operation, and keeps its tensors alive until it settles. */
  start(operation: Operation, job?: number): Pending | undefined;
  /** The control plane of a sub-group, for a backend that is not lent one. */
  subgroup(context: SubgroupContext): ControlPlane;
}

/** Ranks are relative to the failed group. What happened before the channel opened is replayed. */
export interface SurvivorListener {
  /** Delivers what rank `from` passed to `SurvivorChannel.send`. */
  onMessage(from: number, message: Uint8Array): void;
  /**
   * Nothing more will come from `rank`. It is `dead` if its process is known to have ended, which a
   * reset or a refusal does not show, or if it closed the group. Otherwise it has only gone silent,
   * and may be alive elsewhere.
   */
  onLost(rank: number, dead: boolean): void;
}

export interface SurvivorChannel {
  /** Arrives in order, or else `onLost` is called for `to`, which is watched from now on. */
  send(to: number, message: Uint8Array): void;
}
