// What a CudaKernel does with hand-written PTX, in a process whose LOCAL_RANK is 2.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { CudaKernel, CudaStream, CudaTensor } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { filled, growth, outcome, valuesOf } from "./helpers.js";

const PTX = readFileSync(new URL("../kernels/probes.ptx", import.meta.url), "utf8");
const ONE = { grid: 1, block: 1 };

const compile = (name) => CudaKernel.compile(PTX, name);

const fails = (code) => (call, message) => assert.throws(call, { code, message });
const [refuses, backendFails] = [fails("ERR_DIST_INVALID_ARGUMENT"), fails("ERR_DIST_BACKEND")];

/** Launches `echo` with zeros but for `changes`, and gives what it received. */
function echo(changes) {
  const out = CudaTensor.zeros("uint8", 56);
  const zeros = { u8: 0, s16: 0, u32: 0, u64: 0, f32: 0, f64: 0, struct: new Int32Array(2) };
  compile("echo").launch(ONE, out, ...Object.values({ ...zeros, ...changes }));
  const bytes = Buffer.from(out.download());
  return {
    u8: bytes.readUInt8(0),
    s16: bytes.readInt16LE(8),
    u32: bytes.readUInt32LE(16),
    u64: bytes.readBigUInt64LE(24),
    f32: bytes.readFloatLE(32),
    f64: bytes.readDoubleLE(40),
    struct: Int32Array.of(bytes.readInt32LE(48), bytes.readInt32LE(52)),
  };
}

export const CHECKS = {
  "computes on a tensor, or on a slice of one"() {
    const [add, x] = [compile("add"), filled(4, 1)];
    add.launch({ grid: 1, block: 4 }, x, 0.5);
    add.launch({ grid: 1, block: 2 }, x.slice(1, 3), 2);
    assert.deepEqual(x.download(), Float32Array.of(1.5, 3.5, 3.5, 1.5));
  },

  "needs no parameters"() {
    compile("nothing").launch(ONE);
  },

  "gives each argument its parameter's type"() {
    const struct = Int32Array.of(1, -2, 3).subarray(1);
    const limits = { u8: 255, s16: -32_768, u32: 2 ** 32 - 1, u64: 2n ** 64n - 1n };
    const exact = { ...limits, f32: 0.25, f64: 0.1, struct };
    assert.deepEqual(echo(exact), exact);
    assert.deepEqual(echo({ u8: -1, s16: -32_768n, u32: -1, u64: -1, f32: 0.1, f64: 3n, struct }), {
      ...limits,
      f32: Math.fround(0.1),
      f64: 3,
      struct,
    });
  },

  "refuses an argument that its parameter cannot hold"() {
    const x = filled(1, 0);
    for (const [changes, message] of [
      [{ u8: 256 }, /argument 2 of echo \(u8\) must be an integer from -128 to 255, but is 256/],
      [{ u8: -129 }, /but is -129/],
      [{ s16: 32_768 }, /from -32768 to 32767/],
      [{ u32: 1.5 }, /must be an integer .* but is 1.5/],
      [{ u32: "1" }, /but is '1'/],
      [{ u32: x }, /must be an integer .* but is a CudaTensor/],
      [{ u64: 2 ** 53 }, /a safe integer or a bigint/],
      [{ u64: 2n ** 64n }, /to 18446744073709551615, but is 18446744073709551616n/],
      [{ u64: new Float32Array(2) }, /must be a CudaTensor.* but is 8 bytes of host memory/],
      [{ f32: undefined }, /\(f32\) must be a number, but is undefined/],
      [{ f64: x }, /must be a number, but is a CudaTensor/],
      [{ struct: new Int32Array(3) }, /\(b8\[8\]\) must be a TypedArray of 8 bytes, but is 12/],
      [{ struct: 0 }, /must be a TypedArray of 8 bytes, but is 0/],
    ]) {
      refuses(() => echo(changes), message);
    }
    refuses(() => compile("add").launch(ONE, x), /add\(u64, f32\) takes 2 arg.*, but got 1/);
  },

  "takes sizes of up to three dimensions, and shared memory"() {
    const shapeOf = (options) => {
      const out = CudaTensor.zeros("uint32", 8);
      compile("shape").launch(options, out);
      return [...out.download()];
    };
    assert.deepEqual(shapeOf({ grid: 3, block: [4, 2] }), [3, 1, 1, 4, 2, 1, 0, 24]);
    const options = { grid: [2, 3, 4], block: [5, 6, 7], sharedBytes: 64 };
    assert.deepEqual(shapeOf(options), [2, 3, 4, 5, 6, 7, 64, 5040]);
  },

  "refuses bad options by name"() {
    const kernel = compile("nothing");
    for (const [changes, message] of [
      [{ grid: undefined }, /grid must be an integer from 1 to 2147483647, but is undefined/],
      [{ grid: 0 }, /grid must be .* but is 0/],
      [{ grid: 1.5 }, /grid must be .* but is 1.5/],
      [{ grid: [1, 65_536] }, /grid\[1\] must be an integer from 1 to 65535/],
      [{ grid: [] }, /grid must have 1 to 3 dimensions/],
      [{ block: [1, 1, 1, 1] }, /block must have 1 to 3 dimensions/],
      [{ block: [1, 1, 65] }, /block\[2\] must be an integer from 1 to 64/],
      [{ block: [33, 32] }, /threads in a block .* to 1024, but is 1056/],
      [{ sharedBytes: 49_153 }, /sharedBytes must be an integer from 0 to 49152/],
      [{ stream: 0n }, /stream must be a CudaStream/],
      [{ threads: 1 }, /no option "threads"/],
    ]) {
      refuses(() => kernel.launch(Object.assign({}, ONE, changes)), message);
    }
    refuses(() => kernel.launch(), /takes { grid, block } first/);
    refuses(() => kernel.launch(filled(1, 0)), /takes { grid, block } first/);
  },

  "refuses a tensor or stream that has been disposed of"() {
    const [add, x, stream] = [compile("add"), filled(2, 0), new CudaStream()];
    const slice = x.slice(1);
    stream.dispose();
    refuses(() => add.launch({ ...ONE, stream }, x, 1), /CudaStream has been disposed of/);
    x.dispose();
    refuses(() => add.launch(ONE, slice, 1), /CudaTensor has been disposed of/);
  },

  "is queued behind the work on its stream"(doubles) {
    const [add, x, handle] = [compile("add"), filled(1, 5), doubles.foreignStream(2)];
    const stream = CudaStream.wrap({ handle: BigInt(handle), device: 2 });
    doubles.fillSlowly(handle, Number(x.address), 4, 0);
    add.launch({ ...ONE, stream }, x, 1);
    assert.deepEqual(valuesOf(x), [1]);
  },

  async "is loaded on the default GPU at once, and on another at its first launch there"(doubles) {
    const loads = async (step) =>
      (await growth(doubles, ["cuModuleLoadData"], step)).cuModuleLoadData;
    const [here, there] = [2, 1].map((device) => CudaTensor.zeros("float32", 1, { device }));
    let add;
    assert.equal(await loads(() => (add = compile("add"))), 1);
    assert.equal(await loads(() => add.launch(ONE, here, 1)), 0);
    assert.equal(await loads(() => add.launch(ONE, there, 1)), 1);
    assert.equal(await loads(() => add.launch(ONE, there, 1)), 0);
    assert.deepEqual([valuesOf(here), valuesOf(there)], [[1], [2]]);
  },

  "runs on one GPU"() {
    const stream = new CudaStream({ device: 1 });
    compile("nothing").launch({ ...ONE, stream });
    refuses(
      () => compile("add").launch({ ...ONE, stream }, filled(1, 0), 1),
      /its stream is on GPU 1 and a tensor is on GPU 2/,
    );
    refuses(
      () => echo({ u64: CudaTensor.zeros("int8", 1, { device: 0 }) }),
      /its first tensor is on GPU 2 and a tensor is on GPU 0/,
    );
  },

  "refuses a source or name that is wrong"() {
    refuses(() => CudaKernel.compile(Buffer.from(PTX), "add"), /source must be a non-empty string/);
    refuses(() => compile(undefined), /name must be a non-empty string, but is undefined/);
    refuses(() => compile("commented_out"), /no .entry named .* It has nothing, add, echo, shape/);
    refuses(
      () => CudaKernel.compile(PTX.replace(".f32 amount", "amount"), "add"),
      /parameter ".param amount" has no known type/,
    );
    for (const broken of [PTX.slice(0, -9), PTX.replace("ret;", "bra NOWHERE;")]) {
      refuses(() => CudaKernel.compile(broken, "add"), /GPU 2 refuses .*CUDA error 218.*ptxas/);
    }
  },

  "says what to do when the driver is too old for it"(doubles) {
    doubles.inject("cuModuleLoadData", 222);
    backendFails(() => compile("add"), /driver is older .*Update the driver.*RANKWISE_NVRTC/);
  },

  "reports a launch that the driver refuses"(doubles) {
    const [kernel, stream] = [compile("nothing"), new CudaStream()];
    doubles.inject("cuLaunchKernel", 701);
    // If another thread makes the launch, its error goes to whatever waits for it.
    backendFails(() => {
      kernel.launch({ ...ONE, stream });
      stream.synchronize();
    }, /CUDA error 701/);
  },
};

export async function runChecks() {
  const outcomes = {};
  for (const name in CHECKS) outcomes[name] = await outcome(() => CHECKS[name](controls()));
  return outcomes;
}

/** The outcomes of compiling `source`, and of launching it. */
export async function tryToLaunch({ args: { source = PTX } }) {
  let kernel;
  const compiling = await outcome(() => (kernel = CudaKernel.compile(source, "nothing")));
  return { compiling, launching: kernel && (await outcome(() => kernel.launch(ONE))) };
}
