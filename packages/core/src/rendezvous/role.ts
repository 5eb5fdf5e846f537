// What rank 0 and the other ranks have in common, once each has found its attempt.
import type { Attempt } from "./attempt.js";
import type { Hello } from "./hello.js";

export interface Role {
  readonly self: Hello;
  readonly attempt: Attempt;
  /** Waits until the group is complete, and gives its members by rank. `hint` says why it may never be. */
  roster(hint?: string): Promise<Hello[]>;
  /** Ends this rank's part in the attempt. After this or `leaveAfterFailure`, the store may close. */
  leave(): Promise<void>;
  leaveAfterFailure(): Promise<void>;
}

/** The key that a process sets to say that it needs the store no longer. */
export const leftKey = ({ nonce }: Hello) => `left/${nonce}`;
