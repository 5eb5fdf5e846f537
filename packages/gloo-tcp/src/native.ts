// Loads the addon, and declares what native/node exports.
import { DistError } from "@rankwise/core";
import { addonLoader, packageFile } from "@rankwise/core/backend";

export interface NativeFailure {
  readonly code: number;
  readonly id: bigint;
  readonly ranks: readonly number[];
  readonly message: string;
}

export interface Outcome {
  readonly failure?: NativeFailure;
  /**
   * For each receive in order, its sender. An object's tag and bytes follow that, as do a probe's
   * tag, dtype and length. A call that gave up has `ANY_RANK` for its sender.
   */
  readonly received?: readonly (number | Uint8Array)[];
}

export const EventKind = {
  ended: 0,
  groupFailed: 1,
  recovery: 2,
  leftGroup: 3,
  dead: 4,
  silent: 5,
} as const;
type Kinds = typeof EventKind;

export type NativeEvent =
  | ({ kind: Kinds["ended"]; ticket: number } & Outcome)
  | { kind: Kinds["groupFailed"]; group: bigint; failure: NativeFailure }
  | { kind: Kinds["recovery"]; group: bigint; rank: number; bytes: Uint8Array }
  | { kind: Kinds["leftGroup"]; group: bigint; rank: number }
  | { kind: Kinds["dead" | "silent"]; rank: number };

export interface NativePeer {
  readonly address: string;
  readonly port: number;
  /** Equal for the ranks that share a host. */
  readonly host: number;
  readonly sharedMemory: boolean;
  readonly location: string;
  /** What the rank runs, if that is not Node. The engine does not read it. */
  readonly binding: string | undefined;
}

export interface NativeConfig {
  readonly rank: number;
  readonly peers: readonly NativePeer[];
  readonly key: Uint8Array;
  readonly sharedMemoryFolder: string;
  /** How many the ranks of this host may run on, between them. */
  readonly coresOnHost: number;
  readonly heartbeatTimeoutMs: number;
  readonly ucx: boolean;
  readonly maxObjectBytes: number;
  /** For `details`. The engine does not read it. */
  readonly kernel: string;
}

/** Returned instead of a ticket by a call that has ended and left something in `lastOutcome()`. */
export const ENDED_WITH_OUTCOME = -1;

/**
 * Submits the call in the record, with the arrays of its views; or a long record, after a list of them.
 * Gives nothing if it has simply succeeded, or else a ticket.
 */
export type Submit = (first: unknown, second: unknown) => number | undefined;

export interface NativeEngine {
  readonly port: number;
  start(
    config: NativeConfig,
    onEvents: () => void,
    record: ArrayBuffer,
    callClock: ArrayBuffer,
  ): void;
  setLabel(number: number, label: string): void;
  openGroup(id: bigint, worldRanks: readonly number[]): void;
  attach(group: bigint, dataPlane: object): void;
  readonly submit: Submit;
  lastOutcome(): Outcome;
  /** Blocks for a slice, and says whether the call has ended. Its event must then be taken. */
  wait(ticket: number): boolean;
  cancel(ticket: number): void;
  /** As `rankwise_progress`: true if it is worth driving again. Events must then be taken. */
  progress(drive: boolean): boolean;
  /** A number is the ticket of a call that has simply succeeded. */
  takeEvents(): (NativeEvent | number)[];
  fail(group: bigint, failure: NativeFailure): void;
  sendRecovery(group: bigint, worldRank: number, bytes: Uint8Array): void;
  statistics(
    group: bigint,
  ): Record<string, number> & { sharedMemoryPeers: number; tcpPeers: number; ucxPeers: number };
  keepAlive(keep: boolean): void;
  announceExit(): void;
  stop(): void;
}

/** `rankwise_host`. */
export interface Host {
  readonly wireVersion: number;
  readonly kernel: string;
  readonly kernels: string;
  readonly cores: string;
  readonly sharedMemoryError?: string;
  readonly singleCopy: boolean;
  readonly cpuQuota: number;
}

interface Addon {
  describeHost(sharedMemoryFolder?: string): Host;
  /** Throws why UCX cannot be used. */
  describeUcx(): { readonly version: string; readonly devices: string };
  listen(address: string): NativeEngine;
  countSignal(signal: number): void;
  signalCount(signal: number): number;
}

export const addon = addonLoader<Addon>(
  () => packageFile("@rankwise/gloo-tcp", import.meta.url, "."),
  "gloo_tcp",
  (problem, cause) => new DistError("ERR_DIST_BACKEND", `@rankwise/gloo-tcp ${problem}`, { cause }),
);
