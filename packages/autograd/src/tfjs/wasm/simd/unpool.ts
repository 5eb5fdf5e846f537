// The inner loop of max pooling's gradient. It selects with masks, as a branch would be mispredicted.
import { FLOAT_BYTES } from "../heap.js";
import { doWhile, f32x4, i32, lanesFor, local, type Code, type Procedure } from "./assembler.js";
import { variantsOf } from "./variants.js";

const { get, set, advance } = local;

// The parameters, in bytes: two tables, the padded images, two matrices, and their rows' length.
const [ORIGINS, ORIGINS_END, TAPS, TAPS_END, X, DX, Y, DY, STRIDE] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
// The locals: two integers, then three vectors.
const [TAP, OFFSET, MAXIMUM, UNCLAIMED, CLAIM] = [9, 10, 11, 12, 13];

function unroll(channels: number): Procedure {
  const lanes = lanesFor(channels);
  const load = (address: Code) => f32x4.load(lanes, address, 0);
  const [x, dx] = [i32.add(get(X), get(OFFSET)), i32.add(get(DX), get(OFFSET))];
  const eachTap = [
    set(OFFSET, i32.add(i32.load(get(ORIGINS)), i32.load(get(TAP)))),
    set(CLAIM, f32x4.and(get(UNCLAIMED), f32x4.eq(load(x), get(MAXIMUM)))),
    f32x4.store(lanes, dx, 0, f32x4.add(load(dx), get(CLAIM))),
    set(UNCLAIMED, f32x4.xor(get(UNCLAIMED), get(CLAIM))),
    advance(TAP, i32.BYTES),
  ];
  const eachPixel = [
    set(MAXIMUM, load(get(Y))),
    set(UNCLAIMED, load(get(DY))),
    set(TAP, get(TAPS)),
    doWhile(eachTap, i32.ne(get(TAP), get(TAPS_END))),
    advance(Y, get(STRIDE)),
    advance(DY, get(STRIDE)),
    advance(ORIGINS, i32.BYTES),
  ];
  const body = [doWhile(eachPixel, i32.ne(get(ORIGINS), get(ORIGINS_END)))];
  return { parameters: TAP, integers: 2, vectors: 3, body };
}

/** Every position here is an index into the heap's floats. */
export interface Operands {
  /** Tables of each pixel's window, and of each tap within a window. */
  readonly origins: number;
  readonly pixels: number;
  readonly taps: number;
  readonly tapCount: number;
  readonly channels: number;
  /** Padded images, laid out alike. */
  readonly x: number;
  readonly dx: number;
  /** `[pixels, channels]` matrices. */
  readonly y: number;
  readonly dy: number;
}

/** Adds each value of `dy` to `dx`, at the first tap of its window where `x` equals `y`. */
export function unpool({
  origins,
  pixels,
  taps,
  tapCount,
  channels,
  x,
  dx,
  y,
  dy,
}: Operands): void {
  const variant = variantsOf(unroll, unroll);
  const tables = [origins, origins + pixels, taps, taps + tapCount];
  for (let channel = 0; channel < channels;) {
    const lanes = lanesFor(channels - channel);
    const args = [...tables, x + channel, dx + channel, y + channel, dy + channel, channels];
    variant(lanes)(...args.map((index) => index * FLOAT_BYTES));
    channel += lanes;
  }
}
