// Says how replicas that should be equal differ, and on which ranks.
import { createHash } from "node:crypto";
import type { ProcessGroup } from "@rankwise/core";
import { ranksDiffer, show } from "../errors.js";

/** One part of a replica's state. Ranks match parts by position, because frameworks number their names. */
export interface StatePart {
  name: string;
  /** A setting itself, or the checksum of a tensor. It is JSON. */
  value: unknown;
  isChecksum?: boolean;
}

const textOf = (parts: readonly StatePart[]) => JSON.stringify(parts.map(({ value }) => value));

/** A 48-bit hash of the parts' values, which a float64 holds exactly. */
export const fingerprintOf = (parts: readonly StatePart[]): number =>
  createHash("sha1").update(textOf(parts)).digest().readUIntBE(0, 6);

/** The first of the ranks that share the most common value. */
function pluralityOf(texts: readonly string[]): number {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  const most = Math.max(...counts.values());
  return texts.findIndex((text) => counts.get(text) === most);
}

function describe(replicas: readonly StatePart[][], usual: number, odd: number): string {
  const [a, b] = [replicas[usual]!, replicas[odd]!];
  const differing = Array.from({ length: Math.max(a.length, b.length) }, (_, at) => at).filter(
    (at) => JSON.stringify(a[at]?.value) !== JSON.stringify(b[at]?.value),
  );
  const at = differing[0]!;
  const { name, isChecksum } = a[at] ?? b[at]!;
  const first = isChecksum
    ? `${name} is not the same on rank ${odd} as on rank ${usual}`
    : `${name} is ${show(b[at]?.value)} on rank ${odd}, but ${show(a[at]?.value)} on rank ${usual}`;
  return differing.length > 1 ? `${first} (the first of ${differing.length} differences)` : first;
}

/** Throws the same error on every rank, unless all pass equal parts. It names the minority's ranks. */
export function checkNoDrift(group: ProcessGroup, own: StatePart[], advice: string): void {
  const replicas = group.allGatherObjectSync(own, { label: "compare replicas" });
  const texts = replicas.map(textOf);
  const usual = pluralityOf(texts);
  const ranks = [...texts.keys()].filter((rank) => texts[rank] !== texts[usual]);
  if (ranks.length === 0) return;
  const message =
    `the replicas differ, so nothing was updated: ${describe(replicas, usual, ranks[0]!)}. ` +
    `Make each change on all ranks alike. ${advice}`;
  throw ranksDiffer(group, ranks, message);
}
