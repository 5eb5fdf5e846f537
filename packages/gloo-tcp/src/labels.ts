// Interns labels, so that a call gives the addon a number and not a string to convert.
import type { NativeEngine } from "./native.js";

/** A program may put its step in every label, so the table starts afresh when it is full. */
const CAPACITY = 4096;

export class Labels {
  readonly #native: NativeEngine;
  readonly #numbers = new Map<string, number>();
  #last = "";
  #lastNumber = 0;

  constructor(native: NativeEngine) {
    this.#native = native;
  }

  /** From 1. It holds until the next label is asked for. */
  numberOf(label: string): number {
    if (label !== this.#last) {
      this.#lastNumber = this.#numbers.get(label) ?? this.#add(label);
      this.#last = label;
    }
    return this.#lastNumber;
  }

  #add(label: string): number {
    if (this.#numbers.size === CAPACITY) this.#numbers.clear();
    const number = this.#numbers.size + 1;
    this.#native.setLabel(number, label);
    this.#numbers.set(label, number);
    return number;
  }
}
