// Carries a replica's state into a new group, from the ranks that have the latest to all the others.
// Nothing here changes a weight or a slot, so a loss part-way leaves every rank with a whole state.
import { DistError, type ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { broadcastSlots } from "../optimizer/broadcast.js";
import { readProgress, readSettings } from "../optimizer/internals.js";
import type { OptimizerSettings, Progress } from "../optimizer/internals.js";
import { splitSlotName, type OptimizerState } from "../optimizer/state.js";
import type { NamedTensor } from "../values.js";
import type { Replica } from "./replica.js";
import type { Updater } from "./updater.js";

const CALL = { label: "regroup" };

/** What a rank has of the job's state. */
interface Holding {
  /** The number of updates in its weights. */
  updates: number;
  /** Its slots are part `index` of `count`. Left out if they are ahead of its weights. */
  share?: { index: number; count: number };
}

export interface Offer {
  /** Whether the rank is in `regroup()`, and not wrapping its optimizer. */
  isRegrouping: boolean;
  holding?: Holding | undefined;
}

export interface Handover {
  weights: ReturnType<Replica["fetch"]>;
  settings: OptimizerSettings;
  progress: Progress;
  /** Not sharded, and in new tensors. */
  slots: NamedTensor[];
}

/** This rank's slots, named after the model's variables even if they are shares. */
export function offeredSlots(state: OptimizerState, held: readonly NamedTensor[]) {
  if (!state.shards) return held;
  const rename = () =>
    state.locate(held).map(({ index, kind, tensor }) => ({
      name: `${state.variables[index]!.name}/${kind}`,
      tensor,
    }));
  return state.origin?.whole ?? rename();
}

export function holdingOf({ state, unfinishedUpdate }: Updater, slotCount: number): Holding {
  const { optimizer, shards, origin } = state;
  const updates = unfinishedUpdate ?? optimizer.iterations;
  if (unfinishedUpdate !== undefined && slotCount > 0) return { updates };
  const hasAll = !shards || slotCount === 0 || origin?.whole;
  const [index, count] = hasAll ? [0, 1] : [shards.group.rank, shards.group.size];
  return { updates, share: { index, count } };
}

export const exchangeOffers = (group: ProcessGroup, own: Offer): Offer[] =>
  group.allGatherObjectSync(own, CALL);

/**
 * The ranks whose slots make up the latest state, in the order of their shares. A failure can leave
 * some survivors an update ahead. They applied the gradient of all ranks, so the others catch up.
 */
function findSources(offers: readonly Offer[]): { sources: number[]; updates: number } {
  const holdings = offers.map(({ holding }) => holding);
  const updates = Math.max(...holdings.map((holding) => holding?.updates ?? -1));
  const shares = holdings.map((holding) =>
    holding?.updates === updates ? holding.share : undefined,
  );
  for (const count of new Set(shares.flatMap((share) => share?.count ?? []))) {
    const sources = Array.from({ length: count }, (_, index) =>
      shares.findIndex((share) => share?.count === count && share.index === index),
    );
    if (!sources.includes(-1)) return { sources, updates };
  }
  const cause =
    updates < 0
      ? "every rank that had the training state was lost before it could pass it on"
      : "with shardState, a share of the optimizer's state was lost with a rank or an unfinished update";
  throw new DistError(
    "ERR_DIST_UNSUPPORTED",
    `cannot regroup: ${cause}. On every rank, dispose() of this optimizer, wrap a new one, and call loadCheckpoint()`,
  );
}

function joinShares(shares: NamedTensor[][], variables: readonly tf.Variable[]): NamedTensor[] {
  const byName = new Map(variables.map((variable) => [variable.name, variable]));
  return shares[0]!.map(({ name }, at) => {
    const { size, shape } = byName.get(splitSlotName(name)[0])!;
    const padded = tf.concat(shares.map((slots) => slots[at]!.tensor));
    return { name, tensor: tf.reshape(tf.slice(padded, 0, size), shape) };
  });
}

/** Every rank of `group` calls it, with the same `offers` and its own `offeredSlots`. */
export function fetchHandover(
  group: ProcessGroup,
  offers: readonly Offer[],
  replica: Replica,
  optimizer: tf.Optimizer,
  ownSlots: readonly NamedTensor[],
): Handover {
  const { sources, updates } = findSources(offers);
  const root = sources[0]!;
  const own = {
    settings: readSettings(optimizer),
    progress: { ...readProgress(optimizer), iterations: updates },
  };
  const { settings, progress } = group.broadcastObjectSync(own, root, CALL);
  const weights = replica.fetch(group, root);
  const slots = tf.tidy(() => {
    const shares = sources.map((rank) => broadcastSlots(group, rank, replica.trained, ownSlots));
    const whole = shares.length === 1 ? shares[0]! : joinShares(shares, replica.trained);
    return whole.map(({ name, tensor }) => ({ name, tensor }));
  });
  return { weights, settings, progress, slots };
}
