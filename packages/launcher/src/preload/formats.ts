// What the preload and the launcher leave for each other in files.

/** A failure of a worker's process group. */
export interface GroupFault {
  /** The ranks at fault. */
  readonly ranks: readonly number[];
  /** The same on every member. */
  readonly message: string;
}

/** `TORCHELASTIC_ERROR_FILE`. `message` is as PyTorch's `@record` writes it. */
export interface ErrorFile {
  readonly message: string | { message: string; extraInfo?: { py_callstack?: string } };
  readonly rankwise?: {
    /** Set if the worker has left it to the launcher to print the error. */
    readonly isWithheld: boolean;
    /** The frames of its stack, without Node's own. */
    readonly frames: string;
    readonly fault: GroupFault | undefined;
  };
}

/** `stack-<pid>.json` in the scratch folder, which answers `stack-<pid>.request`. */
export interface StackReply {
  /** Completes "it was stuck, …". */
  readonly state: string;
  readonly stack: string;
}
