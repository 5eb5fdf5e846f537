// Notices training that bypasses a `distributedOptimizer`. No update follows it that could compare the ranks.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { invalidArgument } from "../../errors.js";
import { warnOnce } from "../../warn.js";
import { BUILT_IN_PROTOTYPES } from "../optimizer/internals.js";

/** Assignments to a variable between two batches that look like training. Swapping weights takes two. */
const MANY_ASSIGNMENTS = 10;

const ADVICE =
  "Train through the distributedOptimizer, or dispose() of it to train on one rank alone";

/** By variable: the guards of its wrappers, and its assignments since a batch of any of them. */
const watches = new WeakMap<tf.Variable, { guards: Set<BypassGuard>; assignments: number }>();
/** The optimizers, prototypes and variables whose methods ask `watches`. */
const hooked = new WeakSet<object>();
/** One record for all wrappers, because several may share a variable. */
const activity = { batches: 0, isUpdating: false };

type Around<Owner> = (self: Owner, first: never, call: () => unknown) => unknown;

/** From now on, calls of the method go through `around`, but for those that a wrapper's update makes. */
function hook<Owner extends object>(
  owner: Owner,
  method: keyof Owner,
  around: Around<Owner>,
): void {
  if (hooked.has(owner)) return;
  hooked.add(owner);
  const original = owner[method] as (this: Owner, ...args: unknown[]) => unknown;
  Object.defineProperty(owner, method, {
    configurable: true,
    writable: true,
    value(this: Owner, ...args: unknown[]) {
      const call = () => original.apply(this, args);
      return activity.isUpdating ? call() : around(this, args[0] as never, call);
    },
  });
}

type NamedGradients = Parameters<tf.Optimizer["applyGradients"]>[0];

function variablesOf(gradients: NamedGradients): tf.Variable[] {
  const names = Array.isArray(gradients)
    ? gradients.filter(({ tensor }) => tensor).map(({ name }) => name)
    : Object.keys(gradients).filter((name) => gradients[name]);
  return names.flatMap((name) => tf.engine().registeredVariables[name] ?? []);
}

const activeGuardOf = (variable: tf.Variable) =>
  [...(watches.get(variable)?.guards ?? [])].find((guard) => guard.isActive());

function refuseGuarded(variables: readonly tf.Variable[]): void {
  const guarded = variables.find(activeGuardOf);
  if (!guarded) return;
  throw invalidArgument(
    `"${guarded.name}" is kept equal on all ranks by a distributedOptimizer, but another optimizer trains it: ` +
      `if the model was compiled again, pass the distributedOptimizer as its optimizer. ${ADVICE}`,
  );
}

function refuseBefore(_: tf.Optimizer, gradients: NamedGradients, apply: () => unknown) {
  refuseGuarded(variablesOf(gradients));
  return apply();
}

/** A program's own optimizer may pass the gradients on to a wrapper, so the check comes after the call. */
function refuseAfter(_: tf.Optimizer, gradients: NamedGradients, apply: () => unknown) {
  const variables = variablesOf(gradients);
  const [{ batches }, storage] = [activity, variables.map(({ dataId }) => dataId)];
  const result = apply();
  if (activity.batches === batches)
    refuseGuarded(variables.filter(({ dataId }, i) => dataId !== storage[i]));
  return result;
}

function hookOptimizers(inner: tf.Optimizer): void {
  for (const owner of [...BUILT_IN_PROTOTYPES, inner]) hook(owner, "applyGradients", refuseBefore);
  // Other classes are first seen when `fit`, or the program, calls their `minimize`.
  hook(tf.Optimizer.prototype, "minimize", (self, _, minimize) => {
    hook(self, "applyGradients", refuseAfter);
    return minimize();
  });
}

/** An assignment cannot be told from loading weights, so even many get a warning and not an error. */
function countAssignment(variable: tf.Variable, _: tf.Tensor, assign: () => unknown) {
  const guard =
    ++watches.get(variable)!.assignments === MANY_ASSIGNMENTS && activeGuardOf(variable);
  if (guard) {
    warnOnce(
      guard,
      `"${variable.name}" has been assigned ${MANY_ASSIGNMENTS} times with no step of its distributedOptimizer. ` +
        `If that is training, the ranks are drifting apart. ${ADVICE}`,
    );
  }
  return assign();
}

export class BypassGuard {
  readonly #group: ProcessGroup;
  /** The guarded variables. A group of one has none. */
  readonly #variables: readonly tf.Variable[];

  constructor(group: ProcessGroup, variables: readonly tf.Variable[], inner: tf.Optimizer) {
    this.#group = group;
    this.#variables = group.size > 1 ? variables : [];
    if (group.size > 1) hookOptimizers(inner);
    for (const variable of this.#variables) {
      const guards = new Set(watches.get(variable)?.guards).add(this);
      watches.set(variable, { guards, assignments: 0 });
      hook(variable, "assign", countAssignment);
    }
  }

  noteBatch(): void {
    activity.batches++;
    for (const variable of this.#variables) watches.get(variable)!.assignments = 0;
  }

  /** Runs an update that all ranks make alike. */
  allow(update: () => void): void {
    const { isUpdating } = activity;
    activity.isUpdating = true;
    try {
      update();
    } finally {
      activity.isUpdating = isUpdating;
    }
  }

  /** Whether there still are other ranks to stay equal with. */
  isActive(): boolean {
    try {
      // An empty batch involves no other rank, and fails only if the group has ended.
      this.#group.batchSendRecvSync([]);
      return true;
    } catch {
      return false;
    }
  }

  dispose(): void {
    for (const variable of this.#variables) watches.get(variable)!.guards.delete(this);
  }
}
