// How one call on tensors is described to the suite.
import type { CollectiveMethod } from "../../backend/operation.js";
import type { ReduceOpName } from "../../reduce-op.js";
import type { DType } from "../../tensor/dtype.js";
import type { LayoutName } from "./layouts.js";
import type { Elements } from "./values.js";

/** The methods that move tensors between all of a group's ranks. */
export type ExchangeMethod =
  | Exclude<CollectiveMethod, "barrier" | "scanExclusive" | "allReduceWithIndex">
  | "batchSendRecv";

/** One call, described alike on every rank. */
export interface Exchange {
  /** `batchSendRecv` sends a block to every rank, this one included. */
  method: ExchangeMethod;
  /** The elements in the tensor, or in each rank's block where there is one per rank. */
  count: number;
  /** Where the method allows it, blocks have different lengths from 0 to `count`, by `seed`. */
  uneven?: boolean | undefined;
  /** `"float32"` unless given. */
  dtype?: DType | undefined;
  /** Ignored where nothing is reduced. */
  op?: ReduceOpName | undefined;
  /** Ignored except by `scan`. It does not go with `"avg"`. */
  exclusive?: boolean | undefined;
  /** 0 unless given. Ignored where the method has no root. */
  root?: number | undefined;
  /** `"contiguous"` unless given. */
  inputLayout?: LayoutName | undefined;
  /** Also the layout of a tensor that is both input and output. */
  outputLayout?: LayoutName | undefined;
  /** Where the method allows it, this rank's block of the input and of the output are one. */
  inPlace?: boolean | undefined;
  /** Picks the values. */
  seed?: number | undefined;
}

/** The data of one exchange, which every rank can work out for every other. */
export interface Model {
  /** The length of the block with this key. */
  length(...key: number[]): number;
  /** What rank `from` puts in as its block number `block`. */
  input(this: void, from: number, block: number, length: number): Elements;
  /** The reduction of block number `block` over the first `ranks` ranks, or else all. */
  reduced(block: number, length: number, ranks?: number): Elements;
  /** How far a reduced value may be off. */
  readonly tolerance: number;
}
