// The only file that touches TensorFlow.js's gradient tape, which is why the peer range is pinned.
import * as tf from "@tensorflow/tfjs-core";
import type { Recorded } from "../adapter.js";
import { invalidArgument, show } from "../errors.js";
import { alias } from "./values.js";

interface TapeNode {
  id: number;
  kernelName: string;
  inputs: Record<string, tf.Tensor | undefined>;
  outputs: tf.Tensor[];
  saved: tf.Tensor[];
  gradient?(dys: (tf.Tensor | null)[]): Record<string, () => tf.Tensor>;
  /** Ours: other ranks wait for this node's backward, whatever this rank's loss depends on. */
  isCollective?: boolean;
}

interface TapeState {
  activeTape: TapeNode[] | null;
  gradientDepth: number;
  kernelDepth: number;
  nextTapeNodeId: number;
}

const state = () => tf.engine().state as unknown as TapeState;

/** Whether operations are now being recorded for a gradient. */
export const isRecording = (): boolean => state().gradientDepth > 0 && state().kernelDepth === 0;

function onTape<R>(tape: TapeNode[] | null, f: () => R): R {
  const { activeTape, gradientDepth, kernelDepth } = state();
  Object.assign(state(), { activeTape: tape, gradientDepth: tape ? 1 : 0, kernelDepth: 0 });
  try {
    return f();
  } finally {
    Object.assign(state(), { activeTape, gradientDepth, kernelDepth });
  }
}

/** Runs `f` with no gradient being recorded, so its results are constants. */
export const untaped = <R>(f: () => R): R => onTape(null, f);

/**
 * Like `tf.customGrad`, but for any number of inputs and outputs, and `vjp` never skips its backward.
 * The outputs must be new tensors, made `untaped`.
 */
export function record({ name, inputs, outputs, saved = [], backward }: Recorded<tf.Tensor>): void {
  if (!isRecording()) return;
  // Recorded clones: they outlive the originals, and pass second derivatives on to them.
  const kept = saved.map((x) => tf.keep(tf.clone(x)));
  state().activeTape!.push({
    id: state().nextTapeNodeId++,
    kernelName: name,
    inputs: Object.fromEntries(inputs.entries()),
    outputs: [...outputs],
    saved: kept,
    isCollective: true,
    gradient(dys) {
      const filled = dys.map((dy, index) => dy ?? tf.zeros(outputs[index]!.shape));
      return Object.fromEntries(backward(filled, kept).map((dx, index) => [index, () => dx]));
    },
  });
}

const inputsOf = (node: TapeNode) => Object.values(node.inputs).filter((x) => x !== undefined);

/** The ids of the tensors whose gradients matter: here, or through a collective on another rank. */
function wantedTensors(tape: readonly TapeNode[], inputs: readonly tf.Tensor[]): Set<number> {
  const wanted = new Set(inputs.map(({ id }) => id));
  for (const node of tape) {
    if (!node.isCollective && !inputsOf(node).some(({ id }) => wanted.has(id))) continue;
    // Complex numbers have no gradients, which must be an error and not a silent zero.
    for (const { id, dtype } of node.outputs)
      if (dtype === "float32" || dtype === "complex64") wanted.add(id);
  }
  return wanted;
}

/** For each node, the indices of the inputs that no earlier node reads. */
function firstReads(tape: readonly TapeNode[], inputs: readonly tf.Tensor[]): number[][] {
  const firstReader = new Map<number, number>();
  tape.forEach((node, at) => {
    for (const { id } of inputsOf(node)) if (!firstReader.has(id)) firstReader.set(id, at);
  });
  // One more entry, which the backward pass meets first, takes the inputs that nothing reads.
  const reads = Array.from({ length: tape.length + 1 }, (): number[] => []);
  inputs.forEach(({ id }, index) => reads[firstReader.get(id) ?? tape.length]!.push(index));
  return reads;
}

/** The gradients of one backward pass, by tensor id. It holds its own reference to each. */
class GradientMap extends Map<number, tf.Tensor> {
  add({ id, shape }: tf.Tensor, gradient: tf.Tensor, source: string): void {
    if (gradient.dtype !== "float32" || !tf.util.arraysEqual(gradient.shape, shape)) {
      throw invalidArgument(
        `${source} gave a ${gradient.dtype} gradient of shape ${show(gradient.shape)} ` +
          `for a tensor of shape ${show(shape)}`,
      );
    }
    const earlier = this.get(id);
    this.set(id, tf.keep(earlier ? tf.add(earlier, gradient) : alias(gradient)));
    earlier?.dispose();
  }

  drop(id: number): void {
    this.get(id)?.dispose();
    this.delete(id);
  }
}

function backwardThrough(node: TapeNode, gradients: GradientMap, wanted: Set<number>): void {
  const dys = node.outputs.map(({ id }) => gradients.get(id) ?? null);
  if (!node.isCollective && dys.every((dy) => dy === null)) return;
  const inputs = Object.entries(node.inputs).filter(([, x]) => x && wanted.has(x.id));
  if (!node.isCollective && inputs.length === 0) return;
  tf.tidy(() => {
    const dxs = node.gradient?.(dys);
    for (const [name, x] of inputs) {
      const dx = dxs?.[name];
      if (!dx) throw invalidArgument(`${node.kernelName} has no gradient for its input "${name}"`);
      gradients.add(x!, dx(), node.kernelName);
    }
  });
}

/** A forward pass that can be pulled back later, once. Any number may be alive at a time. */
export class Vjp<Value extends tf.Tensor | tf.Tensor[]> {
  /** What the function returned. It belongs to the caller, who may dispose of it at any time. */
  readonly value: Value;
  #tape: TapeNode[] | undefined;
  readonly #outputs: tf.Tensor[];
  /** Inside another gradient, that one shares the nodes and frees what they saved. */
  readonly #ownsTape = !isRecording();

  constructor(f: () => Value) {
    const tape: TapeNode[] = (this.#tape = []);
    try {
      this.value = onTape(tape, () => tf.tidy(f));
      this.#outputs = [this.value].flat() as tf.Tensor[];
      if (!this.#outputs.every((y) => y instanceof tf.Tensor)) {
        throw invalidArgument(`the function must return a tensor, but gave ${show(this.value)}`);
      }
    } catch (error) {
      this.dispose();
      throw error;
    } finally {
      if (!this.#ownsTape) for (const node of tape) state().activeTape!.push(node);
    }
  }

  /** The tensors that the function read or returned, in order of first use. */
  reads(): tf.Tensor[] {
    return [...new Set([...this.#liveTape().flatMap(inputsOf), ...this.#outputs])];
  }

  /** The trainable variables among them. */
  variables(): tf.Variable[] {
    return this.reads().filter((x): x is tf.Variable => x instanceof tf.Variable && x.trainable);
  }

  /** Gives each input's gradient, or `undefined` if it has none, from a gradient (or none) per output. */
  pullback(
    dys: readonly (tf.Tensor | null | undefined)[],
    inputs: readonly tf.Tensor[],
  ): (tf.Tensor | undefined)[] {
    const dxs: (tf.Tensor | undefined)[] = inputs.map(() => undefined);
    return tf.tidy(() => {
      this.stream(dys, inputs, (index, dx) => (dxs[index] = dx && alias(dx)));
      return dxs;
    });
  }

  /** `pullback`, but it lends each gradient to `onGradient` the moment that it is complete. */
  stream(
    dys: readonly (tf.Tensor | null | undefined)[],
    inputs: readonly tf.Tensor[],
    onGradient: (index: number, gradient: tf.Tensor | undefined) => void,
  ): void {
    const tape = this.#liveTape();
    const wanted = wantedTensors(tape, inputs);
    const reads = firstReads(tape, inputs);
    const gradients = new GradientMap();
    const deliver = (indices: number[]) => {
      for (const index of indices) onGradient(index, gradients.get(inputs[index]!.id));
      for (const index of indices) gradients.drop(inputs[index]!.id);
    };
    try {
      this.#outputs.forEach((y, index) => dys[index] && gradients.add(y, dys[index], "the caller"));
      deliver(reads.pop()!);
      while (tape.length > 0) {
        const node = tape.at(-1)!;
        backwardThrough(node, gradients, wanted);
        for (const { id } of node.outputs) gradients.drop(id);
        if (this.#ownsTape) tf.dispose(node.saved);
        tape.pop();
        deliver(reads.pop()!);
      }
    } finally {
      tf.dispose([...gradients.values()]);
      this.dispose();
    }
  }

  /** Frees what the forward pass saved. Pulling back does so too. */
  dispose(): void {
    if (this.#ownsTape) for (const { saved } of this.#tape ?? []) tf.dispose(saved);
    this.#tape = undefined;
  }

  #liveTape(): TapeNode[] {
    if (this.#tape) return this.#tape;
    throw invalidArgument("this forward pass has already been pulled back or disposed of");
  }
}

/**
 * Runs `f` on a tape of its own. A gradient that is being recorded around the call sees through it;
 * call it `untaped` if it must outlive that one.
 */
export const vjp = <Value extends tf.Tensor | tf.Tensor[]>(f: () => Value): Vjp<Value> =>
  new Vjp(f);
