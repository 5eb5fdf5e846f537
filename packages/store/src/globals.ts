// The global types that Rankwise's own mention, for a project that has no @types/node.
/// <reference lib="esnext.disposable" preserve="true" />

// These merge with Node's or the DOM's, where a project has either.
declare global {
  interface AbortSignal {}
  interface URL {}
}

/** A `Buffer`. Without @types/node its type is that of its base class. */
export type StoreBytes = typeof globalThis extends {
  Buffer: { isBuffer(value: unknown): value is infer NodeBuffer };
}
  ? NodeBuffer
  : Uint8Array;
