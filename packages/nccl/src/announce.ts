// Describes a call to the other ranks, in words that are equal exactly when their calls fit.
import type {
  Collective,
  ObjectExchange,
  Operation,
  PointToPoint,
  View,
} from "@rankwise/core/backend";
import type { Announcement, CollectiveClaim } from "./control/messages.js";
import { reduces, splitsOf } from "./plan/collectives.js";
import type { Seat } from "./plan/collectives.js";
import { isEager } from "./plan/transfers.js";

const ROOTED = /^(reduce|(broadcast|gather|scatter)(Object)?)$/;

const countsOf = (views: readonly View[]): number[] => views.map(({ count }) => count);

const labelled = (text: string, label: string): string =>
  label ? `${text}, label ${JSON.stringify(label)}` : text;

function callText({ method, root, label }: Collective | ObjectExchange, details: string[]): string {
  const all = ROOTED.test(method) ? [...details, `root ${root}`] : details;
  return labelled(`${method}(${all.join(", ")})`, label);
}

/** The counts that every rank knows, or else what this one sends to each and expects of each. */
function sizes(
  operation: Collective,
  size: number,
): string | Pick<CollectiveClaim, "sends" | "expects"> {
  const { method, inputs, outputs, root, inputSplits, outputSplits } = operation;
  const toRoot = ([view]: readonly View[]) =>
    Array.from({ length: size }, (_, peer) => (peer === root ? view!.count : 0));
  switch (method) {
    case "gather":
      return { sends: toRoot(inputs), expects: countsOf(outputs) };
    case "scatter":
      return { sends: countsOf(inputs), expects: toRoot(outputs) };
    case "allToAll":
      return { sends: countsOf(inputs), expects: countsOf(outputs) };
    case "allToAllSingle":
      return {
        sends: splitsOf(inputs[0]!, inputSplits, size),
        expects: splitsOf(outputs[0]!, outputSplits, size),
      };
    default:
      return countsOf(method === "allGather" || inputs.length === 0 ? outputs : inputs).join(" + ");
  }
}

function ofCollective(operation: Collective, size: number): CollectiveClaim {
  const { method, sequence, dtype, device, op } = operation;
  if (method === "barrier") return { sequence, text: callText(operation, []) };
  const counts = sizes(operation, size);
  const elements = `${typeof counts === "string" ? `${counts || 0} ` : ""}${dtype} on ${device}`;
  const text = callText(operation, reduces(method) ? [elements, `op ${op}`] : [elements]);
  return typeof counts === "string" ? { sequence, text } : { sequence, text, ...counts };
}

export const transferText = (view: View, label: string): string =>
  labelled(`${view.count} ${view.dtype} on ${view.device}`, label);

function ofTransfers({ transfers, label }: PointToPoint, rank: number): Announcement {
  return {
    kind: "transfers",
    transfers: transfers
      .filter(({ peer }) => peer !== rank)
      .map((transfer) => ({
        channel: "tensors",
        direction: transfer.direction,
        peer: transfer.peer,
        text: transferText(transfer.view, label),
        awaited: !isEager(transfer),
      })),
  };
}

function ofObjects(operation: ObjectExchange): Announcement {
  const { sequence, label, sends, receives } = operation;
  if (sequence > 0) {
    return {
      kind: "collective",
      claim: { sequence, text: callText(operation, []) },
      objects: sends,
    };
  }
  const common = { channel: "objects", text: labelled("an object", label) } as const;
  return {
    kind: "transfers",
    transfers: [
      ...sends.map((send) => ({ ...common, ...send, direction: "send" as const, awaited: false })),
      ...receives.map(({ peer }) => ({
        ...common,
        peer,
        direction: "recv" as const,
        awaited: true,
      })),
    ],
  };
}

export function announce(operation: Operation, { rank, size }: Seat): Announcement {
  switch (operation.kind) {
    case "collective":
      return { kind: "collective", claim: ofCollective(operation, size), objects: [] };
    case "pointToPoint":
      return ofTransfers(operation, rank);
    case "objects":
      return ofObjects(operation);
  }
}
