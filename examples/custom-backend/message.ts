// What ranks send each other.
import type { DistError } from "@rankwise/core";

export interface Envelope {
  /** What a receive selects by: a point-to-point call's tag, or the kind of any other call. */
  tag: number | "collective" | "object";
  /** The call's arguments that the sender and the receiver must agree on. */
  signature: string;
}

export interface DataMessage extends Envelope {
  blocks: Uint8Array[];
  /** The sender's factor under `premulSum`. */
  factor?: number;
}

/** Tells the other ranks that the group has failed. */
export interface FailureMessage {
  tag: "failure";
  failure: Pick<DistError, "code" | "message" | "worldRanks">;
}

export type Message = DataMessage | FailureMessage;

/** A message with its sender's rank. */
export type Received<M extends Message = Message> = M & { from: number };
