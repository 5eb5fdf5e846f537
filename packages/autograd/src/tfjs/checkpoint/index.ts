// Checkpoints of TensorFlow.js weights and optimizer state, which load at any layout.
import type { ProcessGroup } from "@rankwise/core";
import { mismatch, onEveryRank } from "../../checkpoint/error.js";
import { loadBlocks, shareManifest, type FoundManifest } from "../../checkpoint/load.js";
import { saveBlocks } from "../../checkpoint/save.js";
import { checkGroup, invalidArgument } from "../../errors.js";
import { isBuiltIn, readProgress, writeState, type Progress } from "../optimizer/internals.js";
import { assign } from "../values.js";
import { contentsOf, type CheckpointOptions, type Contents } from "./contents.js";
import { pieceOf, readWeight } from "./weights.js";

export interface SaveOptions extends CheckpointOptions {
  /** Any JSON, such as the step, and NaN, infinities and BigInts too. That of rank 0 is kept. */
  metadata?: unknown;
}

/** Release 0.1.0 saved no scalars. */
interface SavedOptimizer extends Pick<Progress, "iterations">, Partial<Pick<Progress, "scalars">> {
  className: string;
  /** The kinds, in the optimizer's own order. */
  slots: string[];
}

interface State {
  optimizer?: SavedOptimizer | undefined;
  metadata?: unknown;
}

/** The steps of a save that can fail on one rank alone. They run before any file is written. */
async function prepareSave(group: ProcessGroup, { weights, slots }: Contents) {
  const pieces = weights.map(readWeight);
  if (!slots) return { pieces, held: [] };
  const { optimizer, shards } = slots.state;
  if (shards?.group.ranks.some((rank) => !group.ranks.includes(rank))) {
    throw invalidArgument(
      "with shardState, all ranks that share the optimizer's state must save it",
    );
  }
  const held = await slots.read();
  const kinds = [...new Set(held.map(({ kind }) => kind))];
  const saved = { className: optimizer.getClassName(), ...readProgress(optimizer), slots: kinds };
  return { pieces, held, optimizer: saved };
}

/**
 * Replaces the checkpoint in `folder`, which all ranks must see. Until it resolves, the one before stays
 * whole. Every rank of `group`, which must hold the whole model between them, calls it.
 */
export async function saveCheckpoint(
  group: ProcessGroup,
  folder: string,
  { metadata, ...options }: SaveOptions,
): Promise<void> {
  const contents = contentsOf("saveCheckpoint", folder, options);
  const { pieces, held, optimizer } = await onEveryRank(checkGroup(group), folder, () =>
    prepareSave(group, contents),
  );
  const offers = await group.allGatherObject(
    { optimizer, statistics: contents.statistics },
    { label: "checkpoint" },
  );
  // Between two updates each rank has moving statistics of its own. The lowest rank's are saved.
  const taken = new Set(offers.slice(0, group.rank).flatMap(({ statistics }) => statistics));
  const all = offers.map((offer) => offer.optimizer);
  if (all.some((own) => own?.className !== all[0]?.className)) {
    throw mismatch(folder, "was not saved: the ranks do not all pass the same kind of optimizer");
  }
  // A rank with no parameters knows of no slots.
  const state: State = { optimizer: all.find((own) => own?.slots.length) ?? all[0], metadata };
  await saveBlocks(
    group,
    folder,
    [...pieces.filter(({ name }) => !taken.has(name)), ...(contents.slots?.piecesOf(held) ?? [])],
    state,
    options.keep,
  );
}

/** The steps of a load that can fail. They run before any weight is changed. */
async function prepareLoad(
  folder: string,
  manifest: FoundManifest,
  { weights, slots, isOrderUnknown, isPositional }: Contents,
) {
  const state: State = manifest.state ?? {};
  const [theirs, ours] = [state.optimizer?.className, slots?.state.optimizer.getClassName()];
  if (slots && theirs !== ours) {
    throw mismatch(folder, `has the state of ${theirs ?? "no optimizer"}, not of ${ours}`);
  }
  const pieces = weights.map((weight) =>
    pieceOf(weight, undefined, new Float32Array(weight.variable.size)),
  );
  // With weights that are matched by position, a model that has fewer is another one and not a part.
  const names = new Set(pieces.map(({ name }) => name));
  const extra = Object.keys(manifest.tensors).find(
    (name) => isPositional(name) && !names.has(name),
  );
  if (extra) throw mismatch(folder, `has "${extra}", but the model has no such weight`);
  const wanted = slots?.wanted(folder, manifest, state.optimizer!.slots) ?? [];
  if (isOrderUnknown && wanted.length > 0 && isBuiltIn(slots!.state.optimizer)) {
    throw invalidArgument(
      "the optimizer keeps its state by position, and this model's weights have more than one order: " +
        "compile the model with it, or wrap it, before the load",
    );
  }
  await loadBlocks(folder, manifest, [...pieces, ...wanted]);
  return { state, pieces, wanted };
}

/**
 * Sets the weights, and the optimizer's state if one is given, and resolves to the metadata. Every rank
 * calls it. If any of them fails, all reject and nothing has changed.
 */
export async function loadCheckpoint(
  group: ProcessGroup,
  folder: string,
  options: CheckpointOptions,
): Promise<unknown> {
  const contents = contentsOf("loadCheckpoint", folder, options);
  const manifest = await shareManifest(checkGroup(group), folder);
  const { state, pieces, wanted } = await onEveryRank(group, folder, () =>
    prepareLoad(folder, manifest, contents),
  );
  const { weights, slots, wrapper } = contents;
  weights.forEach(({ variable }, index) => assign(variable, pieces[index]!.values));
  wrapper?.discardGradients();
  if (slots) {
    const { iterations, scalars = {} } = state.optimizer!;
    await writeState(
      slots.state.optimizer,
      { iterations, scalars },
      wanted.map((slot) => slot.toSlot()),
    );
    slots.state.origin = { id: manifest.save };
  }
  return state.metadata;
}
