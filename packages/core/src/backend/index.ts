// `@rankwise/core/backend`: what the author of a backend needs.
export { addonLoader, packageFile } from "@rankwise/store/runtime";
export { BACKEND_INTERFACE_VERSION } from "./backend.js";
export type {
  Backend,
  Communicator,
  ConnectContext,
  ControlPlane,
  GroupContext,
  Pending,
  SettleListener,
  SubgroupContext,
  SurvivorChannel,
  SurvivorListener,
} from "./backend.js";
export type { Capabilities } from "./capabilities.js";
export { ANY_RANK, ANY_TAG, MAX_MESSAGE_BYTES, hasOutcome, viewsOf } from "./operation.js";
export type {
  Call,
  Collective,
  CollectiveMethod,
  Method,
  ObjectExchange,
  ObjectMethod,
  Operation,
  PointToPoint,
  PointToPointMethod,
  Receive,
  Transfer,
} from "./operation.js";
export { watchSignals } from "./signals.js";
export type { SignalCounter, SignalWatch } from "./signals.js";
export type { ReduceOpName } from "../reduce-op.js";
export { addressOfInterface } from "../rendezvous/addresses.js";
export type { Meeting, Member, RendezvousInfo } from "../rendezvous/types.js";
export { DTYPE_BYTES } from "../tensor/dtype.js";
export type { Layout } from "../tensor/layout.js";
export { pack, unpack } from "../tensor/pack.js";
export type { View } from "../tensor/view.js";
