// Uses every method with every kind of tensor and options, as a real program does sooner or later.
//
// V8's inline caches are quickest while they have seen one shape. A process that only ever passed a
// Float32Array would show a speed that programs do not get.
import { tensor } from "@rankwise/core";

/** @import { ProcessGroup, TensorLike } from "@rankwise/core" */
/** @typedef {(length: number) => TensorLike} MakeTensor */
/** @typedef {keyof ProcessGroup & string} Key */
/**
 * The methods that have a Sync twin.
 * @typedef {{ [M in Key]: `${M}Sync` extends Key ? M : never }[Key]} Method
 */
/**
 * @typedef {{
 *   [M in Method]: [method: M, args: Parameters<ProcessGroup[M]>, ownOptions?: object]
 * }[Method]} Call
 */

const BLOCK = 4;

/** @type {(new (length: number) => TensorLike)[]} */
const ARRAYS = [
  Float32Array,
  Float64Array,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
  Reflect.get(globalThis, "Float16Array"),
].filter(Boolean);

/** @type {MakeTensor[]} */
const TENSORS = [
  ...ARRAYS.map(/** @returns {MakeTensor} */ (Type) => (length) => new Type(length)),
  (length) => Buffer.alloc(length),
  (length) => tensor(new Int32Array(length)),
  (length) => tensor(new Float64Array(length + 1), { shape: [2, length / 2], offset: 1 }),
  (length) => tensor(new Float32Array(2 * length), { shape: [length], strides: [2] }),
  (length) => tensor(new Uint16Array(length), { dtype: "bfloat16" }),
  (length) => tensor(new Uint16Array(length), { dtype: "float16" }),
  (length) => tensor(new Uint8Array(length), { dtype: "bool" }),
];

/** @type {((own: object | undefined, signal?: AbortSignal) => object | undefined)[]} */
const OPTIONS = [
  () => undefined,
  (own) => own ?? {},
  () => ({ label: "warm-up" }),
  (own) => ({ timeoutMs: 60_000, ...own }),
  (own, signal) => ({ ...own, label: "warm-up", signal }),
];

/**
 * @param {ProcessGroup} group
 * @param {MakeTensor} make
 * @returns {Call[]}
 */
function collectives({ rank, size }, make) {
  const [block, whole] = [make(BLOCK), make(BLOCK * size)];
  const blocks = () => Array.from({ length: size }, () => make(BLOCK));
  /** @type {number[]} */
  const splits = Array(size).fill(BLOCK);
  return [
    ["allReduce", [block], { op: "max" }],
    ["allReduceCoalesced", [blocks()], { op: "min" }],
    ["reduce", [block, 0], { op: "product" }],
    ["scan", [block], { exclusive: true }],
    ["allGatherVarying", [block]],
    ["allToAllVarying", [blocks()]],
    ["allToAllObject", [splits]],
    ["broadcast", [block, 0]],
    ["allGather", [blocks(), block]],
    ["allGatherSingle", [whole, block]],
    ["gather", [rank === 0 ? blocks() : null, block, 0]],
    ["scatter", [block, rank === 0 ? blocks() : null, 0]],
    ["reduceScatter", [block, blocks()], { op: "sum" }],
    ["reduceScatterSingle", [block, whole], { op: "max" }],
    ["allToAll", [blocks(), blocks()]],
    ["allToAllSingle", [make(BLOCK * size), whole], { inputSplits: splits, outputSplits: splits }],
    ["barrier", []],
    ["broadcastObject", [{ rank }, 0]],
    ["allGatherObject", [`rank ${rank}`]],
    ["gatherObject", [[rank], 0]],
    ["scatterObject", [splits, 0]],
  ];
}

/**
 * Ranks talk in pairs, and the even one of each sends first.
 * @param {ProcessGroup} group
 * @param {MakeTensor} make
 * @returns {Call[]}
 */
function pointToPoint({ rank, size }, make) {
  const peer = rank ^ 1;
  if (peer >= size) return [];
  /** @type {Call[]} */
  const sends = [
    ["send", [make(BLOCK), peer], { tag: 7 }],
    ["sendObject", [{ rank }, peer]],
  ];
  /** @type {Call[]} */
  const receives = [
    ["recv", [make(BLOCK), rank < peer ? peer : "any"], { tag: 7 }],
    ["recvObject", [peer]],
  ];
  const batch = [
    { send: make(BLOCK), to: peer },
    { recv: make(BLOCK), from: peer },
  ];
  const inTurn = rank < peer ? [...sends, ...receives] : [...receives, ...sends];
  return [...inTurn, ["batchSendRecv", [batch]]];
}

/**
 * These take other options than the rest.
 * @param {ProcessGroup} group
 * @param {MakeTensor} make
 * @returns {Promise<void>}
 */
async function callWithFixedOptions(group, make) {
  await group.allReduceWithIndex(make(BLOCK), new Int32Array(BLOCK), { op: "max" });
  group.probeSync("any", { tag: 8, timeoutMs: 0 });
  await group.sendObject(null, group.rank, { tag: 8 });
  await group.messages({ tag: 8 }).next();
}

/**
 * The sub-group stays open, as a program's would.
 * @param {ProcessGroup} world
 * @returns {Promise<void>}
 */
export async function makeEveryCall(world) {
  const subgroup = await world.split({ color: Math.floor(world.rank / 2) });
  const { signal } = new AbortController();
  for (const optionsOf of OPTIONS) {
    for (const make of TENSORS) {
      for (const group of [world, subgroup]) {
        const calls = [...collectives(group, make), ...pointToPoint(group, make)];
        for (const [method, args, own] of calls) {
          Reflect.apply(group[`${method}Sync`], group, [...args, optionsOf(own)]);
        }
        for (const [method, args, own] of calls) {
          await Reflect.apply(group[method], group, [...args, optionsOf(own, signal)]);
        }
        await callWithFixedOptions(group, make);
      }
    }
  }
}
