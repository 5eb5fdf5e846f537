// What a rank's calling thread, its control thread and the other ranks' control threads tell each other.
import type { MessagePort } from "node:worker_threads";
import type { Failure } from "../errors.js";

export interface CollectiveClaim {
  readonly sequence: number;
  readonly text: string;
  /** Elements to and from each rank, where `text` cannot hold them. A missing entry is 0. */
  readonly sends?: readonly number[];
  readonly expects?: readonly number[];
}

export interface TransferClaim {
  readonly channel: "tensors" | "objects";
  /** As seen by the rank that makes the claim. */
  readonly direction: "send" | "recv";
  readonly text: string;
  readonly bytes?: Uint8Array | undefined;
}

export interface Delivery {
  readonly peer: number;
  readonly bytes: Uint8Array;
}

export interface OwnTransfer extends TransferClaim {
  readonly peer: number;
  /** Whether the call waits to hear that the other end agrees. */
  readonly awaited: boolean;
}

/** A call, to be compared with the other ranks'. Objects travel with it. */
export type Announcement =
  | {
      readonly kind: "collective";
      readonly claim: CollectiveClaim;
      readonly objects: readonly Delivery[];
    }
  | { readonly kind: "transfers"; readonly transfers: readonly OwnTransfer[] };

/** How far a rank has got, as it tells one peer. */
export interface Progress {
  /** Its last collective on any backend, and that call's method if it came here. */
  readonly sequence: number;
  readonly method: string | undefined;
  /** Its marks on the lanes that the two share, which are in the peer's numbering. */
  readonly marks: readonly (readonly [lane: number, mark: number])[];
}

/** Between the members of one group. Ranks are relative to it, except in a `Failure`. */
export type PeerMessage =
  | {
      readonly kind: "collective";
      readonly claim: CollectiveClaim;
      readonly bytes: Uint8Array | undefined;
    }
  | { readonly kind: "transfer"; readonly claim: TransferClaim }
  | { readonly kind: "wantLane"; readonly lane: number }
  | { readonly kind: "lane"; readonly lane: number; readonly id: Uint8Array }
  /** Rank 0 asks whether all can use NCCL's shrink for the collective lane, and then says to. */
  | { readonly kind: "askShrink" }
  | { readonly kind: "canShrink"; readonly can: boolean }
  | { readonly kind: "shrink" }
  | { readonly kind: "ask" }
  | { readonly kind: "answer"; readonly progress: Progress }
  | { readonly kind: "failed"; readonly failure: Failure; readonly silent: number | undefined }
  /** It makes no more calls, and waits for `released`. */
  | { readonly kind: "leaving"; readonly progress: Progress }
  /** Nothing that it gave to NCCL for the peer that says so is still on its way. */
  | { readonly kind: "released" }
  | { readonly kind: "left" }
  | { readonly kind: "survivor"; readonly bytes: Uint8Array };

/** A failed group, of which a new one holds the survivors in their old order. */
export interface Predecessor {
  readonly handle: number;
  readonly lostRanks: readonly number[];
}

export interface GroupSetup {
  readonly id: bigint;
  /** The addon's number for it. */
  readonly handle: number;
  readonly rank: number;
  readonly worldRanks: readonly number[];
  readonly ledger: SharedArrayBuffer;
  readonly predecessor: Predecessor | undefined;
}

/** From the calling thread, about one group. */
export type GroupRequest =
  | { readonly kind: "announce"; readonly job: number; readonly announcement: Announcement }
  | { readonly kind: "skipping"; readonly from: number; readonly reason: string }
  | { readonly kind: "needLane"; readonly lane: number }
  | { readonly kind: "fail"; readonly failure: Failure }
  | { readonly kind: "close" }
  | { readonly kind: "watchSurvivors" }
  | { readonly kind: "tellSurvivor"; readonly to: number; readonly bytes: Uint8Array };

/** To the calling thread, about one group. */
export type GroupEvent =
  | { readonly kind: "failed" }
  | { readonly kind: "objects"; readonly job: number; readonly deliveries: readonly Delivery[] }
  | { readonly kind: "survivor"; readonly from: number; readonly bytes: Uint8Array }
  | { readonly kind: "lost"; readonly rank: number; readonly dead: boolean };

export interface Address {
  readonly host: string;
  readonly port: number;
}

export type Request =
  | { readonly kind: "connect"; readonly addresses: readonly Address[] }
  | { readonly kind: "open"; readonly setup: GroupSetup }
  | (GroupRequest & { readonly group: bigint });

/** The answers to the thread's start and to `connect` are `ready` or `broken`. */
export type ControlEvent =
  | { readonly kind: "ready"; readonly port: number }
  | { readonly kind: "broken"; readonly reason: string }
  | (GroupEvent & { readonly group: bigint });

export interface ControlSettings {
  readonly rank: number;
  /** Each rank's host name. */
  readonly hosts: readonly string[];
  readonly localAddress: string;
  readonly secret: Uint8Array;
  readonly timeoutMs: number;
  readonly heartbeatTimeoutMs: number;
}

export interface ControlData {
  readonly settings: ControlSettings;
  readonly port: MessagePort;
}
