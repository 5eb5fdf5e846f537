// Makes sure that all ranks train the same thing, and says what differs if they do not.
import { isDeepStrictEqual } from "node:util";
import type { ProcessGroup } from "@rankwise/core";
import { ranksDiffer, show } from "../errors.js";

export interface ParameterSummary {
  name: string;
  /** All that must agree about it, in words, such as `float32 [784,128]`. */
  kind: string;
}

interface ModelSummary {
  parameters: readonly ParameterSummary[];
  settings: Readonly<Record<string, unknown>>;
}

const describe = (parameter: ParameterSummary | undefined) =>
  parameter ? `"${parameter.name}" (${parameter.kind})` : "missing";

const sortedNames = ({ parameters }: ModelSummary) => parameters.map(({ name }) => name).sort();

function difference(first: ModelSummary, other: ModelSummary, rank: number): string | undefined {
  // Generated names may differ between ranks, so names count only if both ranks have the same set.
  const namesCount = isDeepStrictEqual(sortedNames(first), sortedNames(other));
  for (let i = 0; i < Math.max(first.parameters.length, other.parameters.length); i++) {
    const [a, b] = [first.parameters[i], other.parameters[i]];
    if (a?.kind !== b?.kind || (namesCount && a?.name !== b?.name)) {
      return `the models differ: parameter ${i} is ${describe(a)} on rank 0, but ${describe(b)} on rank ${rank}`;
    }
  }
  for (const [name, a] of Object.entries(first.settings)) {
    const b = other.settings[name];
    if (isDeepStrictEqual(a, b)) continue;
    return `the settings differ: ${name} is ${show(a)} on rank 0, but ${show(b)} on rank ${rank}`;
  }
  return undefined;
}

/** Throws the same error on every rank, unless all ranks pass equal parameters and settings. */
export function checkSameModel(group: ProcessGroup, own: ModelSummary): void {
  const replicas = group.allGatherObjectSync(own, { label: "compare models" });
  const differences = replicas.map((replica, rank) => difference(replicas[0]!, replica, rank));
  const ranks = [...differences.keys()].filter((rank) => differences[rank]);
  if (ranks.length > 0) throw ranksDiffer(group, ranks, differences[ranks[0]!]!);
}
