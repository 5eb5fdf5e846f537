// A row for each method of a group: all that the dispatcher needs to know of it.
import type { Method, Operation } from "../backend/operation.js";
import * as collectives from "./collectives.js";
import * as objects from "./objects.js";
import type { OwnOption } from "./options.js";
import * as pointToPoint from "./point-to-point.js";
import type { Request } from "./request.js";

export interface MethodRow<M extends Method = Method, O extends Operation = Operation> {
  readonly name: M;
  /** Whether it takes a number in its group's order. */
  readonly isCollective: boolean;
  /** Those that it takes beside the options of every call. */
  readonly options: readonly OwnOption[];
  /** Checks the caller's arguments, which may be anything. */
  describe(this: void, request: Request<M>, a: unknown, b: unknown, c: unknown): O;
  /** What the call gives, once the operation is complete. */
  result?(this: void, operation: O): unknown;
}

/** Every row has the same fields in the same order, which keeps the dispatcher's reads quick. */
const rowOf =
  (isCollective: boolean) =>
  <M extends Method, O extends Operation>(
    name: M,
    describe: (request: Request<M>, ...args: never[]) => O,
    options: readonly OwnOption[] = [],
    result?: (operation: O) => unknown,
  ): MethodRow<M> =>
    ({ name, isCollective, options, describe, result }) as MethodRow<M>;

const collective = rowOf(true);
const direct = rowOf(false);

// oxfmt-ignore
export const METHODS: { readonly [M in Method]: MethodRow<M> } = {
  allReduce: collective("allReduce", collectives.allReduce, ["op"]),
  allReduceCoalesced: collective("allReduceCoalesced", collectives.allReduceCoalesced, ["op"]),
  reduce: collective("reduce", collectives.reduce, ["op"]),
  broadcast: collective("broadcast", collectives.broadcast),
  allGather: collective("allGather", collectives.allGather),
  allGatherSingle: collective("allGatherSingle", collectives.allGatherSingle),
  gather: collective("gather", collectives.gather),
  scatter: collective("scatter", collectives.scatter),
  reduceScatter: collective("reduceScatter", collectives.reduceScatter, ["op"]),
  reduceScatterSingle: collective("reduceScatterSingle", collectives.reduceScatterSingle, ["op"]),
  allToAll: collective("allToAll", collectives.allToAll),
  allToAllSingle: collective("allToAllSingle", collectives.allToAllSingle, ["inputSplits", "outputSplits"]),
  barrier: collective("barrier", collectives.barrier),
  broadcastObject: collective("broadcastObject", objects.broadcastObject, [], objects.oneReceived),
  allGatherObject: collective("allGatherObject", objects.allGatherObject, [], objects.allReceived),
  gatherObject: collective("gatherObject", objects.gatherObject, [], objects.anyReceived),
  scatterObject: collective("scatterObject", objects.scatterObject, [], objects.oneReceived),
  sendObject: direct("sendObject", objects.sendObject),
  recvObject: direct("recvObject", objects.recvObject, [], objects.oneReceived),
  send: direct("send", pointToPoint.send, ["tag"]),
  recv: direct("recv", pointToPoint.recv, ["tag"], pointToPoint.senderOf),
  batchSendRecv: direct("batchSendRecv", pointToPoint.batchSendRecv, ["tag"]),
};
