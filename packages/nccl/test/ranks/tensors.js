// Checks of CudaTensor, in a process that has the doubles. It gives each one's name and how it went.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { CudaTensor } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";

const MIB = 2 ** 20;

const refuses = (call, message) =>
  assert.throws(call, { code: "ERR_DIST_INVALID_ARGUMENT", message });

async function collectUntil(condition) {
  for (let tries = 0; tries < 50; tries++) {
    globalThis.gc();
    await setTimeout(2);
    if (condition()) return true;
  }
  return false;
}

export const CHECKS = {
  "starts as zeros, on LOCAL_RANK's GPU unless told"() {
    const x = CudaTensor.zeros("int64", 3);
    assert.deepEqual([x.device, x.deviceIndex, x.length, x.byteLength], ["cuda", 2, 3, 24]);
    assert.deepEqual(x.download(), new BigInt64Array(3));
    assert.equal(CudaTensor.zeros("bool", 0, { device: 1 }).deviceIndex, 1);
  },

  "uploads and downloads, also parts of arrays and types that JavaScript lacks"() {
    const x = CudaTensor.from(Uint16Array.of(9, 1, 2).subarray(1), { dtype: "bfloat16" });
    assert.equal(x.dtype, "bfloat16");
    assert.deepEqual(x.download(), Uint16Array.of(1, 2));
    x.upload(Uint16Array.of(3, 4));
    const target = new Uint16Array(4);
    x.download(target.subarray(1, 3));
    assert.deepEqual(target, Uint16Array.of(0, 3, 4, 0));
  },

  "a slice shares its memory, and ends with its tensor but not the reverse"() {
    const x = CudaTensor.from(Float64Array.of(1, 2, 3, 4));
    const middle = x.slice(1, -1);
    assert.equal(middle.address, x.address + 8n);
    middle.slice(1).upload(Float64Array.of(9));
    x.slice().dispose();
    assert.deepEqual(x.download(), Float64Array.of(1, 2, 9, 4));
    x[Symbol.dispose]();
    x.dispose();
    assert.equal(middle.disposed, true);
    refuses(() => middle.download(), /has been disposed of/);
  },

  async "gives its memory to the next at dispose(), or once it and its slices are collected"() {
    const bytes = 5 * MIB;
    const disposed = CudaTensor.from(new Uint8Array(bytes).fill(1));
    disposed.dispose();
    const held = [CudaTensor.zeros("uint8", bytes).slice(1)];
    assert.equal(held[0].address, disposed.address + 1n);
    assert.deepEqual(held[0].slice(-1).download(), Uint8Array.of(0));
    const others = [];
    const isReused = () =>
      others.push(CudaTensor.zeros("uint8", bytes)) && others.at(-1).address === disposed.address;
    globalThis.gc();
    await setTimeout(2);
    assert.equal(isReused(), false);
    held.pop();
    assert.equal(await collectUntil(isReused), true);
    for (const other of others) other.dispose();
  },

  "gives the driver back what is over the cache's limit, and all when memory runs out"(doubles) {
    const mibInUse = () => doubles.counter("deviceBytes") / MIB;
    for (const x of [90, 90, 90].map((mib) => CudaTensor.zeros("uint8", mib * MIB))) x.dispose();
    assert.ok(180 <= mibInUse() && mibInUse() <= 256, `${mibInUse()} MiB`);
    // The pretend GPU has 400 MiB.
    CudaTensor.zeros("uint8", 390 * MIB).dispose();
    assert.ok(mibInUse() < 1, `${mibInUse()} MiB`);
  },

  "wraps another library's memory, follows its stream, and never frees it"(doubles) {
    const [address, stream] = [doubles.foreignMemory(0, 3, 8), doubles.foreignStream(3)];
    const x = CudaTensor.wrap({
      address: BigInt(address + 4),
      stream: BigInt(stream),
      dtype: "uint8",
      length: 4,
    });
    doubles.fillSlowly(stream, address, 8, 7);
    assert.deepEqual([x.deviceIndex, x.download()], [3, Uint8Array.of(7, 7, 7, 7)]);
    const frees = doubles.counter("cuMemFree_v2");
    x.dispose();
    assert.equal(doubles.counter("cuMemFree_v2"), frees);
  },

  "wraps only plain device memory, within its allocation"(doubles) {
    const wrap =
      (address, length = 1) =>
      () =>
        CudaTensor.wrap({ address: BigInt(address), dtype: "int32", length });
    const plain = doubles.foreignMemory(0, 0, 8);
    refuses(wrap(plain, 3), /its allocation ends after 8 bytes/);
    refuses(wrap(plain + 1), /not aligned/);
    refuses(wrap(4096), /CUDA does not know it/);
    refuses(wrap(doubles.foreignMemory(1, 0, 8)), /host or managed memory/);
    refuses(wrap(doubles.foreignMemory(2, 0, 8)), /host or managed memory/);
    refuses(() => CudaTensor.wrap({ address: plain, dtype: "int32", length: 1 }), /as a bigint/);
  },

  "refuses bad arguments by name"() {
    const x = CudaTensor.zeros("float32", 2);
    refuses(() => CudaTensor.zeros("float", 2), /dtype is 'float'/);
    refuses(() => CudaTensor.zeros("int8", 1.5), /length must be/);
    refuses(() => CudaTensor.zeros("int8", 1, { device: -1 }), /device must be/);
    refuses(() => CudaTensor.from([1, 2]), /expected a TypedArray/);
    refuses(
      () => CudaTensor.from(new Float32Array(1), { dtype: "bool" }),
      /needs an array of uint8/,
    );
    refuses(() => x.upload(new Int32Array(2)), /needs an array of float32/);
    refuses(() => x.download(new Float32Array(3)), /has 3 elements, but the tensor has 2/);
    refuses(() => x.slice(1, 3), /not a range within 2 elements/);
  },

  "reports the driver's refusals as the backend's"() {
    const fails = (call, message) => assert.throws(call, { code: "ERR_DIST_BACKEND", message });
    fails(() => CudaTensor.zeros("uint8", 2 ** 40), /1099511627776 bytes .*out of memory/);
    fails(() => CudaTensor.zeros("uint8", 1, { device: 4 }), /there is no GPU 4/);
  },
};

export default async function () {
  const outcomes = {};
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      await check(controls());
      outcomes[name] = "ok";
    } catch (error) {
      outcomes[name] = error.stack;
    }
  }
  return outcomes;
}
