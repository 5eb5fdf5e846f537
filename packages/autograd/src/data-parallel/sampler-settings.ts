// Finds ranks whose samplers differ, and so repeat some samples and drop others.
//
// A sampler may exist on one rank only, so it cannot ask the others. It leaves a record with its group,
// for a call that all ranks make anyway to compare.
import { isDeepStrictEqual } from "node:util";
import { show } from "../errors.js";

/** All that decides an epoch's batches, besides the epoch. */
export interface SamplerSettings {
  readonly length: number;
  readonly batchSize: number;
  readonly shuffle: boolean;
  readonly dropLast: boolean;
  /** Absent without `shuffle`, where it has no effect. */
  readonly seed?: number;
}

export interface SamplerRecord {
  readonly settings: SamplerSettings;
  /** The epochs that the sampler has shuffled. */
  readonly epochs: readonly number[];
}

/** Only so many samplers of a group, and epochs of a sampler, are recorded: a mistake shows in the first. */
const CAPACITY = 64;
const NONE: readonly SamplerRecord[] = [];
const recordsByGroup = new WeakMap<object, readonly SamplerRecord[]>();

/** This rank's distinct samplers on `group`. It is the very same array until they change. */
export const samplerSettingsOf = (group: object): readonly SamplerRecord[] =>
  recordsByGroup.get(group) ?? NONE;

const recordFor = (records: readonly SamplerRecord[], settings: SamplerSettings) =>
  records.find((record) => isDeepStrictEqual(record.settings, settings));

export function recordSampler(group: object, settings: SamplerSettings): void {
  const records = samplerSettingsOf(group);
  if (records.length === CAPACITY || recordFor(records, settings)) return;
  recordsByGroup.set(group, [...records, { settings, epochs: [] }]);
}

export function recordEpoch(group: object, settings: SamplerSettings, epoch: number): void {
  const records = samplerSettingsOf(group);
  const record = recordFor(records, settings);
  if (!record || record.epochs.length === CAPACITY || record.epochs.includes(epoch)) return;
  const updated = { settings, epochs: [...record.epochs, epoch] };
  recordsByGroup.set(group, records.with(records.indexOf(record), updated));
}

/** The items of `own` that are known not to be among `others`. A full list may have left them out. */
const lackingIn = <T>(others: readonly T[], own: readonly T[]): T[] =>
  others.length === CAPACITY
    ? []
    : own.filter((item) => !others.some((other) => isDeepStrictEqual(item, other)));

type Difference = [name: string, a: unknown, b: unknown];

const differences = (a: SamplerSettings, b: SamplerSettings): Difference[] =>
  (Object.keys(a) as (keyof SamplerSettings)[])
    .filter((name) => name in b && a[name] !== b[name])
    .map((name) => [name, a[name], b[name]]);

/** One rank may have more samplers, or be an epoch ahead. It is a conflict if each has what the other lacks. */
function conflict(
  a: readonly SamplerRecord[],
  b: readonly SamplerRecord[],
): Difference[] | undefined {
  const [ofA, ofB] = [a.map(({ settings }) => settings), b.map(({ settings }) => settings)];
  const [onlyA, onlyB] = [lackingIn(ofB, ofA), lackingIn(ofA, ofB)];
  // The two samplers that are most alike are the ones that were meant to be the same.
  const [closest] = onlyA
    .flatMap((first) => onlyB.map((second) => differences(first, second)))
    .sort((x, y) => x.length - y.length);
  if (closest) return closest;

  for (const { settings, epochs } of a) {
    const others = recordFor(b, settings)?.epochs ?? [];
    const [[first], [second]] = [lackingIn(others, epochs), lackingIn(epochs, others)];
    if (first === undefined || second === undefined) continue;
    return [["the epoch of batches()", first, second]];
  }
  return undefined;
}

/** Takes each rank's `samplerSettingsOf`, and gives the text of a warning if they conflict. */
export function samplerWarning(byRank: readonly (readonly SamplerRecord[])[]): string | undefined {
  // Ranks mostly have equal records, of which only the first is compared.
  const texts = byRank.map((records) => JSON.stringify(records));
  const ranks = [...new Set(texts)].map((text) => texts.indexOf(text));
  for (const [index, first] of ranks.entries()) {
    for (const second of ranks.slice(index + 1)) {
      const causes = conflict(byRank[first]!, byRank[second]!)?.map(
        ([name, a, b]) =>
          `${name} is ${show(a)} on rank ${first}, but ${show(b)} on rank ${second}`,
      );
      if (!causes) continue;
      return (
        `distributedSampler repeats some samples and drops others: ${causes.join("; ")}. ` +
        "Pass the same on every rank, and the sampler gives each its own share"
      );
    }
  }
  return undefined;
}
