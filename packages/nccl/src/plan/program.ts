// One call's work as lists of steps, and their encoding for native/job.cc.
import type { Layout } from "@rankwise/core/backend";
import { unsupported } from "../errors.js";
import { FUNCTIONS, MAX_AXES, PARTS, REGIONS } from "./codes.js";
import type { Wire } from "./wire.js";

/** A byte of one of the program's regions. */
export interface Place {
  readonly region: number;
  readonly offset: number;
}

export const NOWHERE: Place = { region: REGIONS.nowhere, offset: 0 };

export const shifted = ({ region, offset }: Place, bytes: number): Place => ({
  region,
  offset: offset + bytes,
});

/** Elements at a place. At most one end of a copy has a layout. */
export interface Elements {
  readonly place: Place;
  readonly width: number;
  /** The bytes that a stride of 1 spans. Defaults to `width`. */
  readonly pitch?: number;
  readonly layout?: Layout | undefined;
}

export interface Conversion {
  readonly signed?: boolean;
  readonly divisor?: number;
  readonly toBool?: boolean;
}

class Steps {
  count = 0;
  readonly numbers: number[] = [];

  protected add(...numbers: number[]): void {
    this.count++;
    this.numbers.push(...numbers);
  }

  encode(into: number[]): void {
    into.push(this.count);
    for (const number of this.numbers) into.push(number);
  }
}

export class Copies extends Steps {
  copy(from: Elements, to: Elements, count: number, conversion: Conversion = {}): void {
    if (count === 0) return;
    const { signed = false, divisor = 1, toBool = false } = conversion;
    const shape = (from.layout ?? to.layout)?.shape ?? [count];
    if (shape.length > MAX_AXES) {
      throw unsupported(`a view on NCCL has at most ${MAX_AXES} axes that cannot be merged`);
    }
    const axes: number[] = [];
    for (let axis = shape.length - 1, dense = 1; axis >= 0; dense *= shape[axis--]!) {
      const stride = ({ layout, width, pitch = width }: Elements) =>
        (layout?.strides[axis] ?? dense) * pitch;
      axes.push(shape[axis]!, stride(from), stride(to));
    }
    const places = [from.place.region, from.place.offset, to.place.region, to.place.offset];
    const form = [from.width, to.width, Number(signed), divisor, Number(toBool)];
    this.add(...places, count, ...form, shape.length, ...axes);
  }
}

/**
 * Before 2.29.7, the kernel with which NCCL scales for one rank drops the last elements unless its
 * blocks share them evenly. They do if there is one block, or all 32 have whole shares.
 */
const ONE_BLOCK_BYTES = 16 * 1024;
const ALL_BLOCKS_BYTES = 32 * ONE_BLOCK_BYTES;

export class Calls extends Steps {
  /** `rank` is the root or the peer. NCCL is spared a call with no elements. */
  call(
    name: keyof typeof FUNCTIONS,
    from: Place,
    to: Place,
    count: number,
    wire: Wire,
    rank = 0,
  ): void {
    const { width, multiple, type, op, scalesAlone } = wire;
    for (let done = 0, left = count * width; left > 0;) {
      const bytes = scalesAlone
        ? left - (left % ALL_BLOCKS_BYTES) || Math.min(left, ONE_BLOCK_BYTES)
        : left;
      this.add(
        FUNCTIONS[name],
        from.region,
        from.offset + done,
        to.region,
        to.offset + done,
        (bytes / width) * multiple,
        type,
        op,
        rank,
      );
      done += bytes;
      left -= bytes;
    }
  }
}

const ALIGNMENT = 256;

/** What is launched as a whole: a collective, one transfer, or the copies to this rank itself. */
export class Part {
  readonly hostReads = new Copies();
  readonly before = new Copies();
  readonly calls = new Calls();
  readonly after = new Copies();
  readonly hostWrites = new Copies();
  readonly #kind: number;
  readonly #peer: number;
  readonly #bytes = { message: 0, scratch: 0, pinned: 0 };

  constructor(kind: keyof typeof PARTS, peer: number) {
    this.#kind = PARTS[kind];
    this.#peer = peer;
  }

  /** Room on the device, or in pinned host memory, for as long as the part runs. */
  reserve(kind: "scratch" | "pinned", bytes: number): Place {
    const offset = this.#bytes[kind];
    this.#bytes[kind] += Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
    return { region: REGIONS[kind], offset };
  }

  /** The host memory that an eager transfer sends or receives. */
  message(bytes: number): Place {
    this.#bytes.message = bytes;
    return { region: REGIONS.message, offset: 0 };
  }

  encode(into: number[]): void {
    const { message, scratch, pinned } = this.#bytes;
    into.push(this.#kind, this.#peer, message, scratch, pinned);
    this.hostReads.encode(into);
    this.before.encode(into);
    this.calls.encode(into);
    this.after.encode(into);
    this.hostWrites.encode(into);
  }
}

/** The addon has copied it by the time it returns, and a new array would cost more than a small plan. */
const ENCODED = new Float64Array(256);

export class Program {
  /** Device memory handles and host arrays. */
  readonly regions: object[] = [];
  factorBits: readonly [number, number] = [0, 0];
  readonly #parts: Part[] = [];

  /** A loopback must be the last. */
  addPart(kind: keyof typeof PARTS, peer = 0): Part {
    const part = new Part(kind, peer);
    this.#parts.push(part);
    return part;
  }

  placeIn(region: object, offset: number): Place {
    return { region: REGIONS.firstTensor + this.regions.push(region) - 1, offset };
  }

  /** The result is valid until the next call. */
  encode(): Float64Array {
    const numbers = [this.factorBits[0], this.factorBits[1], this.#parts.length];
    for (const part of this.#parts) part.encode(numbers);
    const encoded = numbers.length <= ENCODED.length ? ENCODED : new Float64Array(numbers.length);
    encoded.set(numbers);
    return encoded;
  }
}
