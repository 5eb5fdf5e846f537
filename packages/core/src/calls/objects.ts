// Calls on structured-clone values, each described as one exchange of serialized bytes.
import type { ObjectExchange, ObjectMethod } from "../backend/operation.js";
import { checkOnePerRank, checkRank } from "./request.js";
import type { Request as AnyRequest } from "./request.js";
import { decode, encode } from "./serialization.js";

type Request = AnyRequest<ObjectMethod>;
type Send = ObjectExchange["sends"][number];

const everyone = ({ size }: Request): number[] => Array.from({ length: size }, (_, rank) => rank);

function toAll(peers: readonly number[], value: unknown): Send[] {
  const bytes = encode(value);
  return peers.map((peer) => ({ peer, bytes }));
}

// A rank sends to itself like to any other, so that every result is a copy.
function exchange(request: Request, sends: Send[], from: number[], root = 0): ObjectExchange {
  const { method, sequence, label, timeoutMs } = request;
  const receives = from.map((peer) => ({ peer, bytes: undefined }));
  return {
    kind: "objects",
    method,
    sequence,
    label,
    timeoutMs,
    device: "cpu",
    root,
    sends,
    receives,
  };
}

const isRoot = (request: Request, root: number): boolean =>
  checkRank(request.size, root, "root") === request.rank;

export function broadcastObject(request: Request, value: unknown, root: number): ObjectExchange {
  const sends = isRoot(request, root) ? toAll(everyone(request), value) : [];
  return exchange(request, sends, [root], root);
}

export function allGatherObject(request: Request, value: unknown): ObjectExchange {
  return exchange(request, toAll(everyone(request), value), everyone(request));
}

export function gatherObject(request: Request, value: unknown, root: number): ObjectExchange {
  const from = isRoot(request, root) ? everyone(request) : [];
  return exchange(request, toAll([root], value), from, root);
}

export function scatterObject(request: Request, values: unknown, root: number): ObjectExchange {
  const list = isRoot(request, root) ? checkOnePerRank(request.size, values, "values") : [];
  const sends = Array.from(list, (value, peer) => ({ peer, bytes: encode(value) }));
  return exchange(request, sends, [root], root);
}

export function sendObject(request: Request, value: unknown, to: number): ObjectExchange {
  return exchange(request, toAll([checkRank(request.size, to, "to")], value), []);
}

export function recvObject(request: Request, from: number): ObjectExchange {
  return exchange(request, [], [checkRank(request.size, from, "from")]);
}

export const allReceived = ({ receives }: ObjectExchange): unknown[] =>
  receives.map(({ bytes }) => decode(bytes!));

export const oneReceived = (operation: ObjectExchange): unknown => allReceived(operation)[0];

export const anyReceived = (operation: ObjectExchange): unknown[] | null =>
  operation.receives.length > 0 ? allReceived(operation) : null;
