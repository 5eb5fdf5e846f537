// A row for each call on structured-clone values, which describes it as one exchange of bytes.
import type { ObjectExchange, ObjectMethod } from "../backend/operation.js";
import { checkOnePerRank, checkRank, collective, pointToPoint } from "./request.js";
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

const allReceived = ({ receives }: ObjectExchange): unknown[] =>
  receives.map(({ bytes }) => decode(bytes!));

const oneReceived = (operation: ObjectExchange): unknown => allReceived(operation)[0];

const anyReceived = (operation: ObjectExchange): unknown[] | null =>
  operation.receives.length > 0 ? allReceived(operation) : null;

export const broadcastObject = collective(
  "broadcastObject",
  { result: oneReceived },
  (request, value: unknown, root: number) => {
    const sends = isRoot(request, root) ? toAll(everyone(request), value) : [];
    return exchange(request, sends, [root], root);
  },
);

export const allGatherObject = collective(
  "allGatherObject",
  { result: allReceived },
  (request, value: unknown) =>
    exchange(request, toAll(everyone(request), value), everyone(request)),
);

export const gatherObject = collective(
  "gatherObject",
  { result: anyReceived },
  (request, value: unknown, root: number) => {
    const from = isRoot(request, root) ? everyone(request) : [];
    return exchange(request, toAll([root], value), from, root);
  },
);

export const scatterObject = collective(
  "scatterObject",
  { result: oneReceived },
  (request, values: unknown, root: number) => {
    const list = isRoot(request, root) ? checkOnePerRank(request.size, values, "values") : [];
    const sends = Array.from(list, (value, peer) => ({ peer, bytes: encode(value) }));
    return exchange(request, sends, [root], root);
  },
);

export const sendObject = pointToPoint("sendObject", {}, (request, value: unknown, to: number) =>
  exchange(request, toAll([checkRank(request.size, to, "to")], value), []),
);

export const recvObject = pointToPoint(
  "recvObject",
  { result: oneReceived },
  (request, from: number) => exchange(request, [], [checkRank(request.size, from, "from")]),
);
