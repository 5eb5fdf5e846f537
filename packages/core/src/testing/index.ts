// `@rankwise/core/testing`: ranks in real processes, and the suite that every backend must pass.
export type { Exchange, ExchangeMethod } from "./conformance/description.js";
export { FAILURE_CASES, runFailureConformance } from "./conformance/failures/suite.js";
export type { FailureConformanceOptions } from "./conformance/failures/suite.js";
export { LAYOUT_NAMES } from "./conformance/layouts.js";
export type { LayoutName } from "./conformance/layouts.js";
export { EXCHANGE_METHODS } from "./conformance/methods.js";
export type {
  BackendFactory,
  BackendProfile,
  Demand,
  Departure,
  DeviceHooks,
} from "./conformance/profile.js";
export { CONFORMANCE_CASES, runConformance, runExchange } from "./conformance/suite.js";
export type { CaseResult, ConformanceOptions } from "./conformance/suite.js";
export { runRanks, startRanks } from "./harness/job.js";
export type { RanksOptions, RunningRanks } from "./harness/job.js";
export type { RankContext } from "./harness/protocol.js";
export type { Rank, RankOutcome } from "./harness/rank.js";
