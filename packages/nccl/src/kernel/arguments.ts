// Turns a launch's arguments into the bytes of the kernel's parameters.
import { inspect } from "node:util";
import { CudaTensor } from "../cuda-tensor.js";
import { invalidArgument } from "../errors.js";
import type { Parameter } from "./ptx.js";

const INTEGER = /^[bsu](8|16|32|64)$/;

/** Each of these writes `value` to `target`, or else gives what it should have been. */
type Write = (target: Buffer, value: unknown, type: string) => string | undefined;

const writeFloat: Write = (target, value, type) => {
  if (typeof value !== "number" && typeof value !== "bigint") return "a number";
  target[type === "f32" ? "writeFloatLE" : "writeDoubleLE"](Number(value));
  return undefined;
};

const writeInteger: Write = (target, value, type) => {
  const bits = BigInt(8 * target.length);
  // NVRTC declares `int` and `unsigned` alike, as u32, so that type must take both ranges.
  const [least, limit] = [-(1n << (bits - 1n)), 1n << (type[0] === "s" ? bits - 1n : bits)];
  let integer = Number.isSafeInteger(value) ? BigInt(value as number) : value;
  if (value instanceof CudaTensor && bits === 64n) integer = value.address;
  if (typeof integer !== "bigint" || integer < least || integer >= limit) {
    return bits === 64n
      ? `a CudaTensor, a safe integer or a bigint from ${least} to ${limit - 1n}`
      : `an integer from ${least} to ${limit - 1n}`;
  }
  target.set(new Uint8Array(BigInt64Array.of(integer).buffer, 0, target.length));
  return undefined;
};

const writeBytes: Write = (target, value) => {
  if (!ArrayBuffer.isView(value) || value.byteLength !== target.length) {
    return `a TypedArray of ${target.length} bytes`;
  }
  target.set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  return undefined;
};

function writerOf(type: string): Write {
  if (type === "f32" || type === "f64") return writeFloat;
  return INTEGER.test(type) ? writeInteger : writeBytes;
}

/** For an error's message. */
export function describe(value: unknown): string {
  if (value instanceof CudaTensor) return "a CudaTensor";
  if (ArrayBuffer.isView(value)) return `${value.byteLength} bytes of host memory`;
  return inspect(value, { depth: 0 });
}

export function packArguments(
  kernel: string,
  parameters: readonly Parameter[],
  args: readonly unknown[],
): Uint8Array {
  if (args.length !== parameters.length) {
    const types = parameters.map(({ type }) => type).join(", ");
    throw invalidArgument(
      `${kernel}(${types}) takes ${parameters.length} argument(s), but got ${args.length}`,
    );
  }
  const last = parameters.at(-1);
  const packed = Buffer.alloc(last ? last.offset + last.bytes : 0);
  parameters.forEach(({ type, bytes, offset }, i) => {
    const expected = writerOf(type)(packed.subarray(offset, offset + bytes), args[i], type);
    if (!expected) return;
    throw invalidArgument(
      `argument ${i + 1} of ${kernel} (${type}) must be ${expected}, but is ${describe(args[i])}`,
    );
  });
  return packed;
}
