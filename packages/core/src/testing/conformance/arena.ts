// An array that holds a call's tensors, beside a picture of what every one of its elements should become.
import { STORED_AS } from "../../tensor/dtype.js";
import type { DType, TypedArray } from "../../tensor/dtype.js";
import { Tensor } from "../../tensor/tensor.js";
import type { DeviceTensor, TensorLike } from "../../tensor/tensor.js";
import { plan, stack } from "./layouts.js";
import type { LayoutName, Window } from "./layouts.js";
import type { DeviceHooks } from "./profile.js";
import { decode, elements } from "./values.js";
import type { Elements } from "./values.js";

/** One tensor: what it holds before the calls, and after them. Junk, and unchanged, unless given. */
export interface Content {
  readonly before?: Elements | undefined;
  readonly after?: Elements | undefined;
}

export interface ArenaOptions {
  readonly dtype: DType;
  readonly layout?: LayoutName | undefined;
  /** Makes `stacked` available. All the tensors must then be of one length. */
  readonly packed?: boolean | undefined;
  /** How far a float that is written may be from the expected one. */
  readonly tolerance?: number | undefined;
}

const JUNK = 0x5a;

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

function write(target: Elements, { shape, strides, offset }: Window, values: Elements): void {
  const [rows, columns] = shape.length === 1 ? [1, shape[0]!] : [shape[0]!, shape[1]!];
  const step = strides.at(-1)!;
  for (let row = 0; row < rows; row++) {
    const source = values.subarray(row * columns, (row + 1) * columns);
    const start = offset + row * strides[0]!;
    if (step === 1) target.set(source, start);
    else for (let i = 0; i < columns; i++) target[start + i * step] = source[i]!;
  }
}

export class Arena {
  readonly #options: ArenaOptions;
  readonly #device: DeviceHooks | undefined;
  readonly #windows: readonly Window[];
  readonly #expected: Elements;
  #storage: Elements | DeviceTensor;

  private constructor(contents: readonly Content[], options: ArenaOptions, device?: DeviceHooks) {
    const { dtype, layout = "contiguous", packed = false } = options;
    const counts = contents.map(({ before, after }) => (before ?? after)!.length);
    const { length, windows } = plan(layout, counts, packed);
    const initial = elements(dtype, length);
    bytesOf(initial).fill(JUNK);
    contents.forEach(({ before }, i) => before && write(initial, windows[i]!, before));
    this.#expected = initial.slice();
    contents.forEach(({ after }, i) => after && write(this.#expected, windows[i]!, after));
    this.#options = options;
    this.#device = device;
    this.#windows = windows;
    this.#storage = initial;
  }

  static async of(contents: readonly Content[], options: ArenaOptions, device?: DeviceHooks) {
    const arena = new Arena(contents, options, device);
    if (device) arena.#storage = await device.upload(arena.#storage as TypedArray, options.dtype);
    return arena;
  }

  get tensors(): TensorLike[] {
    return this.#windows.map((window) => this.#tensor(window));
  }

  /** All the tensors as one. */
  get stacked(): TensorLike {
    return this.#tensor(stack(this.#windows));
  }

  #tensor(window: Window): TensorLike {
    const { dtype, layout = "contiguous" } = this.#options;
    const { shape, offset } = window;
    const isBare = layout === "contiguous" && shape.length === 1 && !(dtype in STORED_AS);
    if (isBare && !this.#device) {
      return (this.#storage as Elements).subarray(offset, offset + shape[0]!) as TypedArray;
    }
    return new Tensor(this.#storage as TypedArray, { dtype, ...window });
  }

  /** The first tensor's elements as they are now, if it is contiguous. */
  async values(): Promise<Elements> {
    const { offset, shape } = this.#windows[0]!;
    return (await this.#read()).subarray(offset, offset + shape[0]!);
  }

  /** The whole array as it is now. It ends the arena's time on the device. */
  async #read(): Promise<Elements> {
    if (ArrayBuffer.isView(this.#storage)) return this.#storage;
    const onDevice = this.#storage;
    const bytes = bytesOf(await this.#device!.download(onDevice));
    await this.#device!.free?.(onDevice);
    this.#storage = elements(this.#options.dtype, new Uint8Array(bytes).buffer);
    return this.#storage;
  }

  /** Describes the first element that is not what it should be, if there is one. */
  async fault(): Promise<string | undefined> {
    const { dtype, tolerance = 0 } = this.#options;
    const array = await this.#read();
    if (Buffer.compare(bytesOf(array), bytesOf(this.#expected)) === 0) return undefined;
    const actual = decode(dtype, array);
    const expected = decode(dtype, this.#expected);
    const isWrong = (value: unknown, i: number): boolean =>
      !Object.is(actual[i], value) &&
      !(tolerance > 0 && Math.abs(Number(actual[i]) - Number(value)) <= tolerance);
    const first = expected.findIndex(isWrong);
    if (first < 0) return undefined;
    return (
      `element ${first} of the array is ${actual[first]}, not ${expected[first]} ` +
      `(${expected.filter(isWrong).length} wrong; tensors at ${JSON.stringify(this.#windows)})`
    );
  }
}
