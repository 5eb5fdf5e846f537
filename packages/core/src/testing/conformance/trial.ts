// What a conformance case works with: a group, tensors with expectations, and a list of faults.
import { setTimeout } from "node:timers/promises";
import { inspect, isDeepStrictEqual } from "node:util";
import { DistError } from "../../errors.js";
import type { DistErrorCode } from "../../errors.js";
import type { ProcessGroup, PublicMethod } from "../../process-group.js";
import type { DType } from "../../tensor/dtype.js";
import type { TensorLike } from "../../tensor/tensor.js";
import { Arena } from "./arena.js";
import type { ArenaOptions, Content } from "./arena.js";
import type { LayoutName } from "./layouts.js";
import type { BackendProfile, Demand, Departure } from "./profile.js";
import { encode, generate } from "./values.js";
import type { Elements, Value } from "./values.js";

/** The values `base + gain * (index % 7)`. */
export type Ramp = readonly [base: number, gain: number];

export type Case = (trial: Trial) => Promise<void>;

/** Lists each case twice: with async calls, and with their Sync twins. */
export const withSyncTwins = <T>(cases: Record<string, T>) =>
  Object.entries(cases).flatMap(([name, value]) => [
    { name: `${name} (async)`, value, sync: false },
    { name: `${name} (Sync)`, value, sync: true },
  ]);

/** Elements enough to pass a usual eager size and a usual chunk, and no multiple of either. */
export const LARGE = 70_014;

export const LAST_TAG = 2 ** 31 - 1;

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

const brief = (value: unknown): string => inspect(value, { maxArrayLength: 10, depth: 3 });

/** A wrong result is noted and not thrown: a rank that left a case early would strand the others. */
export class Trial {
  readonly group: ProcessGroup;
  readonly rank: number;
  readonly size: number;
  /** The neighbours on a ring. */
  readonly next: number;
  readonly previous: number;
  readonly profile: BackendProfile;
  readonly sync: boolean;
  readonly faults: string[];
  #arenas: Arena[] = [];

  constructor(group: ProcessGroup, profile: BackendProfile, sync: boolean, faults: string[] = []) {
    this.group = group;
    ({ rank: this.rank, size: this.size } = group);
    this.next = (group.rank + 1) % group.size;
    this.previous = (group.rank + group.size - 1) % group.size;
    this.profile = profile;
    this.sync = sync;
    this.faults = faults;
  }

  /** The same trial on another group. */
  on(group: ProcessGroup): Trial {
    return new Trial(group, this.profile, this.sync, this.faults);
  }

  departs(...rules: Departure[]): boolean {
    return rules.some((rule) => this.profile.departures?.includes(rule));
  }

  refuses(demand: Demand): boolean {
    return this.profile.refuses?.(demand) ?? false;
  }

  /** Calls `method`, or in a Sync trial its twin. */
  async call(method: PublicMethod, ...args: unknown[]): Promise<unknown> {
    const name = this.sync ? (`${method}Sync` as const) : method;
    return (this.group[name] as (...args: unknown[]) => unknown)(...args);
  }

  /** Tensors that the next `verify` checks. */
  async arena(contents: readonly Content[], options: ArenaOptions): Promise<Arena> {
    const arena = await Arena.of(contents, options, this.profile.device);
    this.#arenas.push(arena);
    return arena;
  }

  /** One tensor that holds `before`, and must hold `after` at the next `verify`. */
  async tensor(
    before: readonly Value[],
    after: readonly Value[] = before,
    { dtype = "float32", layout }: { dtype?: DType; layout?: LayoutName } = {},
  ): Promise<TensorLike> {
    const content = { before: encode(dtype, before), after: encode(dtype, after) };
    return (await this.arena([content], { dtype, layout })).tensors[0]!;
  }

  /** The same for a float32 tensor of any length. */
  async pattern(count: number, before: Ramp, after = before, layout?: LayoutName) {
    const fill = ([base, gain]: Ramp) => generate("float32", count, (i) => base + gain * (i % 7));
    const content = { before: fill(before), after: fill(after) };
    return (await this.arena([content], { dtype: "float32", layout })).tensors[0]!;
  }

  /** Checks every element of all the arrays made since the last time. */
  async verify(what: string): Promise<void> {
    for (const [index, arena] of this.#arenas.splice(0).entries()) {
      const fault = await arena.fault();
      if (fault) this.faults.push(`${what}: array ${index}: ${fault}`);
    }
  }

  /** Takes an arena whose result is not known beforehand out of the checks, and gives its values. */
  release(arena: Arena): Promise<Elements> {
    this.#arenas = this.#arenas.filter((other) => other !== arena);
    return arena.values();
  }

  async releaseAll(): Promise<void> {
    for (const arena of this.#arenas) await this.release(arena);
  }

  equal(what: string, actual: unknown, expected: unknown): void {
    if (isDeepStrictEqual(actual, expected)) return;
    this.faults.push(`${what} is ${brief(actual)}, not ${brief(expected)}`);
  }

  async rejects(what: string, code: DistErrorCode, call: Promise<unknown>): Promise<void> {
    const outcome = await call.then(
      () => "success",
      (error: unknown) => (error instanceof DistError ? error.code : error),
    );
    this.equal(`the outcome of ${what}`, outcome, code);
  }

  /** Holds one rank back, so that the others' calls have to wait in the background. */
  async delay(rank: number, ms = 5): Promise<void> {
    if (this.rank === rank) await setTimeout(ms);
  }

  async checkUsable(what: string): Promise<void> {
    const x = await this.tensor([this.rank + 1], [(this.size * (this.size + 1)) / 2]);
    await this.call("allReduce", x);
    await this.verify(`an allReduce after ${what}`);
  }

  async checkRefusal(what: string, call: Promise<unknown>): Promise<void> {
    await this.rejects(what, "ERR_DIST_UNSUPPORTED", call);
    await this.checkUsableAfterRefusal(what);
  }

  /** A refused call leaves its outputs undefined, and the group usable. */
  async checkUsableAfterRefusal(what: string): Promise<void> {
    await this.releaseAll();
    await this.checkUsable(`the refusal of ${what}`);
  }
}
