// Gives NCCL the contiguous device memory that it needs: a tensor's own if it can be, or else a copy.
import type { TypedArray } from "@rankwise/core";
import { DTYPE_BYTES } from "@rankwise/core/backend";
import type { View } from "@rankwise/core/backend";
import { CudaTensor, locate } from "../cuda-tensor.js";
import { invalidArgument } from "../errors.js";
import { shifted } from "./program.js";
import type { Elements, Place, Program } from "./program.js";
import { HALVES } from "./wire.js";
import type { Wire } from "./wire.js";

const isSigned = ({ dtype }: View): boolean => dtype.startsWith("int");

export class Stager {
  readonly #program: Program;
  readonly #wire: Wire;
  readonly #device: number;

  constructor(program: Program, wire: Wire, device: number) {
    this.#program = program;
    this.#wire = wire;
    this.#device = device;
  }

  /** Where the views' elements lie end to end when NCCL's calls start. */
  read(views: readonly View[]): Place {
    return this.#own(views) ?? this.#snapshot(views);
  }

  /** Where NCCL's calls must leave the views' elements, end to end. */
  write(views: readonly View[]): Place {
    return this.#own(views) ?? this.#drain(this.#reserve(views), views);
  }

  /** Both, for a call in place. */
  update(view: View): Place {
    return this.#own([view]) ?? this.#drain(this.#snapshot([view]), [view]);
  }

  /** Moves elements between places that `read` and `write` gave, with no NCCL call. */
  forward(from: Place, to: Place, count: number): void {
    const { width } = this.#wire;
    this.#program.copy("before", { place: from, width }, { place: to, width }, count);
  }

  /** Copies the view into the part's message. */
  pack(view: View): void {
    let from = this.#elementsOf(view);
    if (view.device !== "cpu") {
      const pinned = this.#pin(view);
      this.#program.copy("before", from, pinned, view.count);
      from = pinned;
    }
    this.#program.copy("hostWrite", from, this.#message(view), view.count);
  }

  /** Copies the part's message into the view. */
  unpack(view: View): void {
    let to = this.#elementsOf(view);
    if (view.device !== "cpu") {
      const pinned = this.#pin(view);
      this.#program.copy("after", pinned, to, view.count);
      to = pinned;
    }
    this.#program.copy("hostRead", this.#message(view), to, view.count);
  }

  #message({ count, dtype }: View): Elements {
    const width = DTYPE_BYTES[dtype];
    return { place: this.#program.message(count * width), width };
  }

  #snapshot(views: readonly View[]): Place {
    const place = this.#reserve(views);
    this.#eachAt(views, place, (view, at) => this.#copyIn(view, at));
    return place;
  }

  #own(views: readonly View[]): Place | undefined {
    const view = views[0]!;
    const { width, toBool } = this.#wire;
    const asItIs = width === DTYPE_BYTES[view.dtype] && !toBool;
    if (views.length > 1 || view.device === "cpu" || view.layout || !asItIs) return undefined;
    return this.#elementsOf(view).place;
  }

  #elementsOf({ data, device, dtype, offset, layout }: View): Elements {
    const width = DTYPE_BYTES[dtype];
    if (device === "cpu") {
      return { place: this.#program.placeIn(data as TypedArray, offset * width), width, layout };
    }
    if (!(data instanceof CudaTensor)) {
      throw invalidArgument("a tensor on cuda must be a CudaTensor: see CudaTensor.wrap");
    }
    const { memory, byteOffset } = locate(data as CudaTensor);
    if (memory.deviceIndex !== this.#device) {
      throw invalidArgument(
        `a tensor is on GPU ${memory.deviceIndex}, but this rank's group is on GPU ${this.#device}. ` +
          "Pass the same { device } to nccl() and to CudaTensor",
      );
    }
    const place = this.#program.placeIn(memory.handle, byteOffset + offset * width);
    return { place, width, layout };
  }

  #reserve(views: readonly View[]): Place {
    const count = views.reduce((total, view) => total + view.count, 0);
    return this.#program.reserve("scratch", count * this.#wire.width);
  }

  #pin({ count, dtype }: View): Elements {
    const width = DTYPE_BYTES[dtype];
    return { place: this.#program.reserve("pinned", count * width), width };
  }

  #eachAt(views: readonly View[], start: Place, visit: (view: View, at: Place) => void): void {
    let at = start;
    for (const view of views) {
      visit(view, at);
      at = shifted(at, view.count * this.#wire.width);
    }
  }

  #copyIn(view: View, place: Place): void {
    let from = this.#elementsOf(view);
    if (view.device === "cpu") {
      const pinned = this.#pin(view);
      this.#program.copy("hostRead", from, pinned, view.count);
      from = pinned;
    }
    const { width } = this.#wire;
    if (width !== HALVES) {
      return this.#program.copy("before", from, { place, width }, view.count, {
        signed: isSigned(view),
      });
    }
    for (const half of [0, 1]) {
      this.#program.copy(
        "before",
        { ...from, place: shifted(from.place, 4 * half), width: 4, pitch: 8 },
        { place: shifted(place, 8 * half), width: 8, pitch: HALVES },
        view.count,
        { signed: half === 1 && isSigned(view) },
      );
    }
  }

  #drain(start: Place, views: readonly View[]): Place {
    const { width, divisor, toBool } = this.#wire;
    this.#eachAt(views, start, (view, place) => {
      let to = this.#elementsOf(view);
      if (view.device === "cpu") {
        const pinned = this.#pin(view);
        this.#program.copy("hostWrite", pinned, to, view.count);
        to = pinned;
      }
      const conversion = { signed: isSigned(view), divisor, toBool };
      this.#program.copy("after", { place, width }, to, view.count, conversion);
    });
    return start;
  }
}
