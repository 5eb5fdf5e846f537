// A `tf.Optimizer` that steps on the mean gradient of all ranks.
import { DistError, type ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { checkSameModel } from "../../data-parallel/model-check.js";
import { checkSamples } from "../../data-parallel/average.js";
import { withLossWeight } from "../../data-parallel/batch-statistics.js";
import { checkGroup, invalidArgument, show } from "../../errors.js";
import { warn } from "../../warn.js";
import { checkFloatTensor } from "../adapter.js";
import { forwardLoss } from "../differentiable.js";
import { boundStates, checkFresh, wrappers } from "../optimizer/bindings.js";
import { fetchState } from "../optimizer/broadcast.js";
import {
  hasHiddenSlots,
  readSlots,
  readSlotsSync,
  reorderSlots,
  writeSettings,
  writeState,
  writeStateSync,
} from "../optimizer/internals.js";
import type { NamedTensor } from "../values.js";
import type { DistributedOptimizer as Public } from "./distributed-optimizer.js";
import { fitCallback, type FitCallback, type FitCallbackOptions } from "./fit-callback.js";
import { exchangeOffers, fetchHandover, holdingOf, offeredSlots, type Offer } from "./handover.js";
import { countingSamples, type Model } from "./model.js";
import { checkSettings, type DistributedOptimizerOptions, type Settings } from "./options.js";
import { computeGradients, overrides } from "./overrides.js";
import { Replica } from "./replica.js";
import { OptimizerProxy } from "./optimizer-proxy.js";
import { Updater } from "./updater.js";
import { watchValidation } from "./validation.js";

function checkOptimizer(optimizer: tf.Optimizer, shardState: boolean): void {
  if (typeof optimizer?.applyGradients !== "function") {
    throw invalidArgument(
      `expected an optimizer such as tf.train.adam(), but got ${show(optimizer)}`,
    );
  }
  if ("inner" in optimizer && "fitCallback" in optimizer) {
    throw invalidArgument("this optimizer is distributed already: wrap its .inner instead");
  }
  if (overrides(optimizer, "minimize")) {
    warn(
      "distributedOptimizer does not call its optimizer's own minimize(), only computeGradients() and applyGradients()",
    );
  }
  if (shardState) checkFresh(optimizer, "wrap one, then call loadCheckpoint() or setWeights()");
}

function checkCanBlock(optimizer: tf.Optimizer, instead: string): void {
  if (!hasHiddenSlots(optimizer)) return;
  const message = `only getWeights() gives this optimizer's state, and it cannot block: await ${instead}()`;
  throw new DistError("ERR_DIST_UNSUPPORTED", message);
}

/** Whether this rank has just joined `group`, and `error` is a failure that the group may get over. */
const isLossWhileJoining = (group: ProcessGroup, error: unknown): boolean =>
  group.recovery?.joinedRanks?.includes(group.rank) === true &&
  error instanceof DistError &&
  ["ERR_DIST_PEER_LOST", "ERR_DIST_TIMEOUT", "ERR_DIST_ABORTED"].includes(error.code);

class DistributedOptimizer extends OptimizerProxy implements Public {
  declare learningRate: number;
  #group: ProcessGroup;
  readonly #settings: Settings;
  readonly #variables: readonly tf.Variable[];
  readonly #model: Model | undefined;
  readonly #replica: Replica;
  #updater!: Updater;
  /** False on a newcomer whose group failed before it had the others' state. */
  #hasState = false;
  /** A newcomer's `setWeights`, if only that can set its slots. */
  #writing: Promise<void> | undefined;
  readonly #indices: Map<string, number>;
  /** The weight of the next gradient, if it is known. */
  #samples: number | undefined;
  /** Rows that `computeGradients` saw enter the model since the last gradient was applied. */
  #counted: number | undefined;

  constructor(
    inner: tf.Optimizer,
    group: ProcessGroup,
    { model, variables = [], ...options }: DistributedOptimizerOptions = {},
  ) {
    super(inner);
    const settings = checkSettings(options);
    checkOptimizer(inner, settings.shardState);
    this.#group = checkGroup(group);
    this.#model = model;
    this.#variables = variables;
    this.#settings = settings;
    this.#replica = new Replica(group, model, variables);
    this.#indices = new Map(this.#replica.trained.map(({ name }, index) => [name, index]));
    try {
      const offers = exchangeOffers(group, { isRegrouping: false });
      if (offers.some(({ isRegrouping }) => isRegrouping))
        this.#writing = this.#moveTo(group, offers, []);
      else this.#startFromRankZero();
    } catch (error) {
      // The group's next call throws this too, inside the loop in which the program shrinks and regroups.
      if (!isLossWhileJoining(group, error)) throw error;
      this.#bind();
    }
    if (model) watchValidation(model);
    if (model?.optimizer === inner) model.optimizer = this;
  }

  withSamples(samples: number): this {
    this.#samples = checkSamples(samples);
    return this;
  }

  override minimize(f: () => tf.Scalar, returnCost = false, varList?: tf.Variable[]) {
    const cost = tf.tidy(() => {
      if (overrides(this.inner, "computeGradients")) {
        const { value, grads } = this.#computeGradients(f, varList, 1);
        this.applyGradients(grads);
        return returnCost ? value : undefined;
      }
      const [pass, counted] = countingSamples(this.#model, () => forwardLoss(f));
      try {
        const variables =
          varList?.filter(({ trainable }) => trainable) ?? this.#trained(pass.variables());
        const indices = variables.map(({ name }) => this.#indexOf(name));
        this.#updater.addBatch(this.#takeSamples(counted), (give) => {
          const chosen = new Set(indices);
          for (const index of this.#replica.trained.keys()) if (!chosen.has(index)) give(index);
          pass.stream([tf.scalar(1)], variables, (at, gradient) => give(indices[at]!, gradient));
        });
      } finally {
        pass.dispose();
      }
      return returnCost ? pass.value : undefined;
    });
    return cost ?? null;
  }

  override computeGradients(f: () => tf.Scalar, varList?: tf.Variable[]) {
    return this.#computeGradients(f, varList);
  }

  override applyGradients(gradients: tf.NamedTensorMap | NamedTensor[]): void {
    const named = Array.isArray(gradients)
      ? gradients
      : Object.entries(gradients).map(([name, tensor]) => ({ name, tensor }));
    const given = new Map<number, tf.Tensor>();
    for (const { name, tensor } of named.filter((gradient) => gradient.tensor)) {
      const index = this.#indexOf(name);
      const { shape } = this.#replica.trained[index]!;
      checkFloatTensor(tensor);
      if (!tf.util.arraysEqual(tensor.shape, shape)) {
        throw invalidArgument(
          `"${name}" has shape ${show(shape)}, but its gradient ${show(tensor.shape)}`,
        );
      }
      given.set(index, tensor);
    }
    this.#updater.addBatch(this.#takeSamples(this.#counted), (give) => {
      for (const [index, gradient] of given) give(index, gradient);
    });
  }

  join(): void {
    this.#updater.drain();
  }

  fitCallback(options: FitCallbackOptions = {}): FitCallback {
    return fitCallback(
      () => this.#group,
      this.#model,
      () => this.#updater.drain(),
      options,
    );
  }

  async broadcastState(root = 0): Promise<void> {
    if (!hasHiddenSlots(this.inner)) return this.broadcastStateSync(root);
    await writeState(this.inner, ...this.#fetchState(root, await readSlots(this.inner)));
  }

  broadcastStateSync(root = 0): void {
    checkCanBlock(this.inner, "broadcastState");
    writeStateSync(this.inner, ...this.#fetchState(root, readSlotsSync(this.inner)));
  }

  async regroup(group: ProcessGroup): Promise<void> {
    if (!hasHiddenSlots(this.inner)) return this.regroupSync(group);
    await this.#writing;
    await this.#regroup(group, await readSlots(this.inner));
  }

  regroupSync(group: ProcessGroup): void {
    checkCanBlock(this.inner, "regroup");
    void this.#regroup(group, readSlotsSync(this.inner));
  }

  override async getWeights(): Promise<NamedTensor[]> {
    if (!this.#updater.state.shards) return this.inner.getWeights();
    throw invalidArgument(
      "with shardState no rank has all the state: call saveCheckpoint() or gatherWeights() on every rank",
    );
  }

  async gatherWeights(): Promise<NamedTensor[]> {
    const [iterations, ...slots] = await this.inner.getWeights();
    return [iterations!, ...this.#updater.state.gather(slots)];
  }

  override async setWeights(weights: NamedTensor[]): Promise<void> {
    if (!this.#updater.state.shards) return this.inner.setWeights(weights);
    const [iterations, ...slots] = weights;
    const own = this.#updater.state.cut(slots);
    await this.inner.setWeights([iterations!, ...own]);
    for (const { tensor } of own) tensor.dispose();
  }

  // A saved model names the inner optimizer, so that it loads without Rankwise.
  override getConfig(): tf.serialization.ConfigDict {
    return this.inner.getConfig();
  }

  override dispose(): void {
    this.#updater.dispose();
    for (const bindings of [boundStates, wrappers]) bindings.delete(this.inner);
    this.inner.dispose();
  }

  #startFromRankZero(): void {
    const { inner } = this;
    this.#checkSameModel(this.#group, {
      "the optimizer": { name: inner.getClassName?.(), ...inner.getConfig?.() },
      "the optimizer's step count": inner.iterations,
    });
    this.#bind();
    reorderSlots(inner, this.#replica.trained);
    if (hasHiddenSlots(inner)) this.#replica.broadcast(0);
    else this.broadcastStateSync(0);
    this.#hasState = true;
  }

  #regroup(group: ProcessGroup, held: readonly NamedTensor[]): Promise<void> | undefined {
    if (checkGroup(group) === this.#group && this.#hasState) return undefined;
    const holding = this.#hasState ? holdingOf(this.#updater, held.length) : undefined;
    const offers = exchangeOffers(group, { isRegrouping: true, holding });
    return this.#moveTo(group, offers, offeredSlots(this.#updater.state, held));
  }

  /** Gives a Promise only if the slots are hidden. */
  #moveTo(
    group: ProcessGroup,
    offers: readonly Offer[],
    ownSlots: readonly NamedTensor[],
  ): Promise<void> | undefined {
    const { inner } = this;
    this.#checkSameModel(group, { "the optimizer": inner.getClassName?.() });
    const handover = fetchHandover(group, offers, this.#replica, inner, ownSlots);
    this.#group = group;
    this.#hasState = true;
    this.#samples = this.#counted = undefined;
    this.#replica.moveTo(group, handover.weights);
    this.#bind();
    writeSettings(inner, handover.settings);
    const slots = this.#updater.state.cut(handover.slots);
    for (const { tensor } of handover.slots) tensor.dispose();
    if (hasHiddenSlots(inner)) return writeState(inner, handover.progress, slots);
    writeStateSync(inner, handover.progress, slots);
    return undefined;
  }

  #checkSameModel(group: ProcessGroup, more: Record<string, unknown>): void {
    const settings = { ...this.#settings, ...more };
    checkSameModel(group, { parameters: this.#replica.describe(), settings });
  }

  /** Makes the buckets, shards and checks of the current group. */
  #bind(): void {
    (this.#updater as Updater | undefined)?.dispose();
    this.#updater = new Updater(this.inner, this.#group, this.#replica, this.#settings);
    for (const optimizer of [this, this.inner]) {
      boundStates.set(optimizer, this.#updater.state);
      wrappers.set(optimizer, {
        model: this.#model,
        variables: this.#variables,
        discardGradients: () => this.#updater.discard(),
      });
    }
  }

  /** `defaultWeight` is that of a batch whose samples are neither given nor counted. */
  #computeGradients(f: () => tf.Scalar, varList?: tf.Variable[], defaultWeight?: number) {
    const variables = varList ?? this.#trained(Object.values(tf.engine().registeredVariables));
    let counted: number | undefined;
    // A subclass may run several passes on one batch, so each is counted apart.
    const countedLoss = () => {
      const [loss, rows] = countingSamples(this.#model, f);
      counted = rows;
      return loss;
    };
    const result = withLossWeight(
      () => this.#samples ?? counted ?? defaultWeight,
      () => computeGradients(this.inner, this.#group, countedLoss, variables),
    );
    if (counted !== undefined) this.#counted = (this.#counted ?? 0) + counted;
    return result;
  }

  #fetchState(root: number, held: readonly NamedTensor[]) {
    const fetched = fetchState(this.#group, root, this.#updater.state, held);
    this.#replica.broadcast(root);
    this.#updater.discard();
    return fetched;
  }

  /** Leaves out what the model holds frozen, though TensorFlow.js may still mark it trainable. */
  #trained(variables: tf.Variable[]): tf.Variable[] {
    return variables.filter((variable) => !this.#replica.untrained.has(variable));
  }

  #indexOf(name: string): number {
    const index = this.#indices.get(name);
    if (index !== undefined) return index;
    throw invalidArgument(
      `"${name}" is not among the trainable variables that distributedOptimizer was given, ` +
        "so it would differ between ranks: add it to { variables }, or wrap the optimizer again",
    );
  }

  #takeSamples(counted: number | undefined): number {
    const samples = this.#samples ?? counted ?? 1;
    this.#samples = this.#counted = undefined;
    return samples;
  }
}

/**
 * Makes `optimizer` data-parallel over `group`, and gives every rank the weights of rank 0. Every rank
 * calls it, and it blocks. A model that is already compiled with `optimizer` switches to the result.
 * If the other ranks call `regroup(group)` instead, this one gets their state.
 */
export const distributedOptimizer = (
  optimizer: tf.Optimizer,
  group: ProcessGroup,
  options: DistributedOptimizerOptions,
): Public => new DistributedOptimizer(optimizer, group, options);
