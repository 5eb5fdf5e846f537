// The form that elements take while NCCL has them, which makes up for types and ops that it lacks.
import { toBfloat16, toFloat16 } from "@rankwise/core";
import type { DType, FloatDType } from "@rankwise/core";
import { DTYPE_BYTES } from "@rankwise/core/backend";
import type { Collective } from "@rankwise/core/backend";
import { unsupported } from "../errors.js";
import { NCCL_OPS, NCCL_TYPES, PREMUL_SUM } from "./codes.js";

export interface Wire {
  /** Bytes per element. */
  readonly width: number;
  readonly type: number;
  /** How many of NCCL's elements make one. */
  readonly multiple: number;
  readonly op: number;
  /** Results are divided by it. */
  readonly divisor: number;
  /** Results become 0 or 1. */
  readonly toBool: boolean;
  /** It is a `premulSum` in a group of one. */
  readonly scalesAlone: boolean;
}

/** The width of a 64-bit integer whose halves are summed apart, so that neither sum wraps. */
export const HALVES = 16;

/** For elements that are only moved. */
export function asBytes(dtype: DType): Wire {
  const width = DTYPE_BYTES[dtype];
  return {
    width,
    type: NCCL_TYPES.uint8,
    multiple: width,
    op: 0,
    divisor: 1,
    toBool: false,
    scalesAlone: false,
  };
}

function as(type: keyof typeof NCCL_TYPES, op: number): Wire {
  const width = DTYPE_BYTES[type];
  return {
    width,
    type: NCCL_TYPES[type],
    multiple: 1,
    op,
    divisor: 1,
    toBool: false,
    scalesAlone: false,
  };
}

function integerMean(dtype: DType, size: number): Wire {
  const width = DTYPE_BYTES[dtype];
  const sum = as(width === 1 ? "int32" : "int64", NCCL_OPS.sum);
  return { ...sum, ...(width === 8 && { width: HALVES, multiple: 2 }), divisor: size };
}

export function forReduction({ dtype, op }: Collective, size: number): Wire {
  if (op === "band" || op === "bor" || op === "bxor") {
    throw unsupported(`NCCL has no bitwise reduction such as "${op}": use a CPU backend for it`);
  }
  if (dtype === "bool") {
    const isOr = op === "sum" || op === "max";
    return { ...as("uint8", isOr ? NCCL_OPS.max : NCCL_OPS.min), toBool: true };
  }
  // NCCL's own divides a sum that may have wrapped.
  if (op === "avg" && dtype.includes("int")) return integerMean(dtype, size);
  // The mean of one rank is its sum. NCCL's would multiply by 1, with the fault that `Program.call` avoids.
  if (op === "avg" && size === 1) return as(dtype as FloatDType, NCCL_OPS.sum);
  const code = op === "premulSum" ? PREMUL_SUM : NCCL_OPS[op === "product" ? "prod" : op];
  const wire = as(dtype === "int16" || dtype === "uint16" ? "int32" : dtype, code);
  return op === "premulSum" && size === 1 ? { ...wire, scalesAlone: true } : wire;
}

/** The low and high 32 bits of `premulSum`'s factor, as an element of the call's type. */
export function factorBits({ dtype, factor }: Collective): [number, number] {
  if (dtype === "float16") return [toFloat16([factor])[0]!, 0];
  if (dtype === "bfloat16") return [toBfloat16([factor])[0]!, 0];
  const element = dtype === "float32" ? Float32Array.of(factor, 0) : Float64Array.of(factor);
  return [...new Uint32Array(element.buffer)] as [number, number];
}
