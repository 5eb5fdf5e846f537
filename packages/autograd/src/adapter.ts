// What Rankwise needs to know about a framework whose tensors have type `T`.
import type { DeviceTensor, TypedArray } from "@rankwise/core";

export type Shape = readonly number[];

/** A tensor's elements in row-major order, in memory that one of the group's backends serves. */
export type Elements = TypedArray | DeviceTensor;

/** Moves elements in and out of a framework, which is enough to average its gradients. */
export interface Adapter<T, E extends Elements = Elements> {
  /** The tensor's length along each axis. */
  shape(x: T): Shape;
  /** A copy that the caller may overwrite. Throws unless `x` is a tensor of floats. */
  read(x: T): E;
  /** A new tensor, which may keep `elements`. */
  create(elements: E, shape: Shape): T;
}

/** A computation that the framework did not see, and how gradients pass through it. */
export interface Recorded<T> {
  name: string;
  inputs: readonly T[];
  outputs: readonly T[];
  /** Tensors to keep alive for `backward`, and differentiable there. */
  saved?: readonly T[];
  /** From a gradient per output (zeros for an unused one) to a gradient per input. */
  backward(this: void, gradients: T[], saved: T[]): readonly T[];
}

/** Also takes part in the framework's backward pass, which differentiable collectives need. */
export interface AutodiffAdapter<T, E extends Elements = Elements> extends Adapter<T, E> {
  /** `length` zeros. */
  allocate(length: number): E;
  /**
   * Adds a step to the gradient being recorded, if one is. Other ranks wait for its `backward`, which
   * must run even if no output is used, and must itself be recorded for second derivatives.
   */
  record(step: Recorded<T>): void;
  /** The elementwise product, which is recorded for gradients. */
  multiply(a: T, b: T | number): T;
  /** The elementwise quotient, which is recorded for gradients. */
  divide(a: T, b: T | number): T;
  /** 1 where the elements are equal and 0 elsewhere, with no gradient. */
  equal(a: T, b: T): T;
  /** Runs `f` without recording it. */
  constant(f: () => T): T;
}
