// One call's work as lists of steps, and their encoding for native/job.cc.
import type { Layout } from "@rankwise/core/backend";
import { unsupported } from "../errors.js";
import { FUNCTIONS, MAX_AXES, REGIONS } from "./codes.js";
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
    if (count === 0) return;
    const { multiple, type, op } = wire;
    this.add(
      FUNCTIONS[name],
      from.region,
      from.offset,
      to.region,
      to.offset,
      count * multiple,
      type,
      op,
      rank,
    );
  }
}

/** What runs on one stream. The calls of all of a program's parts form one NCCL group. */
export class Part {
  readonly comm: number;
  /** False if the call may settle before this part is done. */
  awaited = true;
  readonly before = new Copies();
  readonly calls = new Calls();
  readonly after = new Copies();

  constructor(comm: number) {
    this.comm = comm;
  }
}

const ALIGNMENT = 256;

export class Program {
  /** Device memory handles and host arrays. */
  readonly regions: object[] = [];
  readonly hostReads = new Copies();
  /** A local part must be the first. */
  readonly parts: Part[] = [];
  readonly hostWrites = new Copies();
  factorBits: readonly [number, number] = [0, 0];
  readonly #stagingBytes = { scratch: 0, pinned: 0 };

  addPart(comm: number): Part {
    const part = new Part(comm);
    this.parts.push(part);
    return part;
  }

  placeIn(region: object, offset: number): Place {
    return { region: REGIONS.firstTensor + this.regions.push(region) - 1, offset };
  }

  /** Room on the device, or in pinned host memory, for as long as the job runs. */
  reserve(kind: "scratch" | "pinned", bytes: number): Place {
    const offset = this.#stagingBytes[kind];
    this.#stagingBytes[kind] += Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
    return { region: REGIONS[kind], offset };
  }

  encode(isCollective: boolean): Float64Array {
    const { scratch, pinned } = this.#stagingBytes;
    const numbers = [Number(isCollective), ...this.factorBits, scratch, pinned];
    this.hostReads.encode(numbers);
    numbers.push(this.parts.length);
    for (const { comm, awaited, before, calls, after } of this.parts) {
      numbers.push(comm, Number(awaited));
      before.encode(numbers);
      calls.encode(numbers);
      after.encode(numbers);
    }
    this.hostWrites.encode(numbers);
    return new Float64Array(numbers);
  }
}
