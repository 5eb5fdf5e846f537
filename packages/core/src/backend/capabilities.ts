// What a backend can run, so that a newer core never gives an older backend what it does not know.
import { DistError } from "../errors.js";
import type { ReduceOpName } from "../reduce-op.js";
import type { DType } from "../tensor/dtype.js";
import type { Method } from "./operation.js";

/** Names that core does not know are ignored. A list that is left out is that of version 0.1.0. */
export interface Capabilities {
  /** With `messages` go tags on objects, and objects from any rank. */
  readonly methods?: readonly Method[] | undefined;
  readonly dtypes?: readonly DType[] | undefined;
  readonly ops?: readonly ReduceOpName[] | undefined;
  /** Whether it orders an operation on its `stream`. */
  readonly streams?: boolean | undefined;
}

/** Core's refusal, made without asking a backend, of a method that the group lacks for these tensors. */
export class MissingMethod extends DistError {
  readonly method: Method;

  constructor(method: Method, message: string) {
    super("ERR_DIST_UNSUPPORTED", message);
    this.method = method;
  }
}

/** What every backend had in version 0.1.0. These lists never grow. */
// oxfmt-ignore
export const FIRST_CAPABILITIES = {
  methods: [
    "allReduce", "allReduceCoalesced", "reduce", "broadcast", "allGather", "allGatherSingle",
    "gather", "scatter", "reduceScatter", "reduceScatterSingle", "allToAll", "allToAllSingle",
    "barrier", "broadcastObject", "allGatherObject", "gatherObject", "scatterObject", "sendObject",
    "recvObject", "send", "recv", "batchSendRecv",
  ],
  dtypes: [
    "float32", "float64", "float16", "bfloat16", "int8", "uint8", "int16", "uint16", "int32",
    "uint32", "int64", "uint64", "bool",
  ],
  ops: ["sum", "avg", "product", "min", "max", "band", "bor", "bxor", "premulSum"],
} as const satisfies Capabilities;
