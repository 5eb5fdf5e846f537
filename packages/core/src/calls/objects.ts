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

const received = ({ receives }: ObjectExchange) => receives.map(({ bytes }) => decode(bytes!));

// Which of the received values a call returns.
const ALL = { result: received };
const ONE = { result: (done: ObjectExchange) => received(done)[0] };
const ANY = { result: (done: ObjectExchange) => (done.receives.length ? received(done) : null) };

export const broadcastObject = collective(
  "broadcastObject",
  ONE,
  (request, value, root: number) => {
    const sends = isRoot(request, root) ? toAll(everyone(request), value) : [];
    return exchange(request, sends, [root], root);
  },
);

export const allGatherObject = collective("allGatherObject", ALL, (request, value) =>
  exchange(request, toAll(everyone(request), value), everyone(request)),
);

export const gatherObject = collective("gatherObject", ANY, (request, value, root: number) => {
  const from = isRoot(request, root) ? everyone(request) : [];
  return exchange(request, toAll([root], value), from, root);
});

export const scatterObject = collective("scatterObject", ONE, (request, values, root: number) => {
  const list = isRoot(request, root) ? checkOnePerRank(request.size, values, "values") : [];
  const sends = Array.from(list, (value, peer) => ({ peer, bytes: encode(value) }));
  return exchange(request, sends, [root], root);
});

export const sendObject = pointToPoint("sendObject", {}, (request, value, to: number) =>
  exchange(request, toAll([checkRank(request.size, to, "to")], value), []),
);

export const recvObject = pointToPoint("recvObject", ONE, (request, from: number) =>
  exchange(request, [], [checkRank(request.size, from, "from")]),
);
