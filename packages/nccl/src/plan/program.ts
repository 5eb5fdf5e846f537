// One call's work as a list of steps, written as numbers for native/job.cc.
import type { Layout } from "@rankwise/core/backend";
import { unsupported } from "../errors.js";
import { FUNCTIONS, MAX_AXES, PARTS, REGIONS, STEPS } from "./codes.js";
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

/**
 * Before 2.29.7, the kernel with which NCCL scales for one rank drops the last elements unless its
 * blocks share them evenly. They do if there is one block, or all 32 have whole shares.
 */
const ONE_BLOCK_BYTES = 16 * 1024;
const ALL_BLOCKS_BYTES = 32 * ONE_BLOCK_BYTES;

const ALIGNMENT = 256;

/** Where the header has the program's length and its factor. */
const HEADER = { length: 0, factorLow: 1, factorHigh: 2, end: 3 } as const;
/** Where a part's step has its sizes. */
const PART = { message: 3, scratch: 4, pinned: 5, end: 6 } as const;

/** A new array would cost more than planning a small call, so programs start in this one. */
const SHARED = new Float64Array(512);

/**
 * Its parts are what is launched as a whole: a collective, one transfer, or the copies to this rank
 * itself. A step belongs to the latest part. A program is valid until the next is made.
 */
export class Program {
  /** Device memory handles and host arrays. */
  readonly regions: object[] = [];
  numbers = SHARED;
  #part = 0;

  constructor(factorBits?: readonly [low: number, high: number]) {
    SHARED[HEADER.length] = HEADER.end;
    SHARED[HEADER.factorLow] = factorBits?.[0] ?? 0;
    SHARED[HEADER.factorHigh] = factorBits?.[1] ?? 0;
  }

  /** A loopback must be the last. */
  beginPart(kind: keyof typeof PARTS, peer = 0): void {
    const at = (this.#part = this.#extend(PART.end));
    const { numbers } = this;
    numbers[at] = STEPS.part;
    numbers[at + 1] = PARTS[kind];
    numbers[at + 2] = peer;
    numbers[at + PART.message] = numbers[at + PART.scratch] = numbers[at + PART.pinned] = 0;
  }

  placeIn(region: object, offset: number): Place {
    return { region: REGIONS.firstTensor + this.regions.push(region) - 1, offset };
  }

  /** Room on the device, or in pinned host memory, for as long as the part runs. */
  reserve(kind: "scratch" | "pinned", bytes: number): Place {
    const at = this.#part + PART[kind];
    // Truncating gives V8 a small integer. One place with a float in it would slow the making of all.
    const offset = Math.trunc(this.numbers[at]!);
    this.numbers[at] = offset + Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
    return { region: REGIONS[kind], offset };
  }

  /** The host memory that an eager transfer sends or receives. */
  message(bytes: number): Place {
    this.numbers[this.#part + PART.message] = bytes;
    return { region: REGIONS.message, offset: 0 };
  }

  /** On the host at the part's launch or end, or on the device before or after its calls. */
  copy(
    when: "hostRead" | "before" | "after" | "hostWrite",
    from: Elements,
    to: Elements,
    count: number,
    conversion: Conversion = {},
  ): void {
    if (count === 0) return;
    const { signed = false, divisor = 1, toBool = false } = conversion;
    const shape = (from.layout ?? to.layout)?.shape ?? [count];
    if (shape.length > MAX_AXES) {
      throw unsupported(`a view on NCCL has at most ${MAX_AXES} axes that cannot be merged`);
    }
    const form = [from.width, to.width, Number(signed), divisor, Number(toBool), shape.length];
    for (let axis = shape.length - 1, dense = 1; axis >= 0; dense *= shape[axis--]!) {
      const stride = ({ layout, width, pitch = width }: Elements) =>
        (layout?.strides[axis] ?? dense) * pitch;
      form.push(shape[axis]!, stride(from), stride(to));
    }
    const at = this.#step(STEPS[when], from.place, to.place, count, form.length);
    this.numbers.set(form, at);
  }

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
      const at = this.#step(
        STEPS.call,
        shifted(from, done),
        shifted(to, done),
        (bytes / width) * multiple,
        4,
      );
      const { numbers } = this;
      numbers[at] = FUNCTIONS[name];
      numbers[at + 1] = type;
      numbers[at + 2] = op;
      numbers[at + 3] = rank;
      done += bytes;
      left -= bytes;
    }
  }

  /** Writes what copies and calls have alike, and gives where their `more` numbers go. */
  #step(kind: number, from: Place, to: Place, count: number, more: number): number {
    const at = this.#extend(6 + more);
    const { numbers } = this;
    numbers[at] = kind;
    numbers[at + 1] = from.region;
    numbers[at + 2] = from.offset;
    numbers[at + 3] = to.region;
    numbers[at + 4] = to.offset;
    numbers[at + 5] = count;
    return at + 6;
  }

  #extend(count: number): number {
    const { numbers } = this;
    const start = numbers[HEADER.length]!;
    numbers[HEADER.length] = start + count;
    if (start + count > numbers.length)
      (this.numbers = new Float64Array(2 * numbers.length)).set(numbers);
    return start;
  }
}
