// A row for each call on structured-clone values, which describes it as one exchange of bytes.
import { ANY_RANK, type ObjectExchange, type ObjectMethod } from "../backend/operation.js";
import {
  TAGGED,
  checkOnePerRank,
  checkRank,
  checkSender,
  checkTag,
  checkTagOrAny,
  collective,
  everyone,
  pointToPoint,
  receivesFrom,
} from "./request.js";
import type { Request as AnyRequest } from "./request.js";
import { decode, encode } from "./serialization.js";

type Request = AnyRequest<ObjectMethod>;
type Send = ObjectExchange["sends"][number];

/** What `messages()` yields. */
export interface Message<T = unknown> {
  readonly from: number;
  readonly tag: number;
  readonly value: T;
}

function toAll(peers: readonly number[], value: unknown): Send[] {
  const bytes = encode(value);
  return peers.map((peer) => ({ peer, bytes }));
}

const oneEach = (request: Request, values: unknown): Send[] =>
  Array.from(checkOnePerRank(request.size, values, "values"), (value, peer) => ({
    peer,
    bytes: encode(value),
  }));

// A rank sends to itself like to any other, so that every result is a copy.
function exchange(
  request: Request,
  sends: Send[],
  from: number[],
  root = 0,
  tag = 0,
): ObjectExchange {
  const { method, sequence, label, timeoutMs } = request;
  return {
    kind: "objects",
    method,
    sequence,
    label,
    timeoutMs,
    device: "cpu",
    root,
    tag,
    sends,
    receives: receivesFrom(from),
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
  const sends = isRoot(request, root) ? oneEach(request, values) : [];
  return exchange(request, sends, [root], root);
});

export const allToAllObject = collective("allToAllObject", ALL, (request, values) =>
  exchange(request, oneEach(request, values), everyone(request)),
);

export const sendObject = pointToPoint("sendObject", TAGGED, (request, value, to: number) => {
  const sends = toAll([checkRank(request.size, to, "to")], value);
  return exchange(request, sends, [], 0, checkTag(request.options?.tag));
});

export const recvObject = pointToPoint("recvObject", { ...TAGGED, ...ONE }, (request, from) =>
  exchange(request, [], [checkSender(request.size, from)], 0, checkTag(request.options?.tag)),
);

function nextMessage({ receives, tag }: ObjectExchange): IteratorResult<Message, undefined> {
  const { peer: from, bytes } = receives[0]!;
  return bytes
    ? { done: false, value: { from, tag, value: decode(bytes) } }
    : { done: true, value: undefined };
}

/** One step of a listener. */
export const messages = pointToPoint(
  "messages",
  { ...TAGGED, mayGiveUp: true, result: nextMessage },
  (request) => {
    request.timeoutMs = Infinity;
    return exchange(request, [], [ANY_RANK], 0, checkTagOrAny(request.options?.tag));
  },
);
