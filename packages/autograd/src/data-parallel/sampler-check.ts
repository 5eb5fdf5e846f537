// Compares the ranks' samplers. A call that all ranks make anyway carries the flag that says when.
import type { ProcessGroup } from "@rankwise/core";
import { warnOnce } from "../warn.js";
import { samplerSettingsOf, samplerWarning, type SamplerRecord } from "./sampler-settings.js";

const compared = new WeakMap<ProcessGroup, readonly SamplerRecord[]>();

export function hasNewSamplers(group: ProcessGroup): boolean {
  const own = samplerSettingsOf(group);
  return own.length > 0 && own !== compared.get(group);
}

/** Compares the ranks' samplers, and warns once on rank 0. All ranks call it if any has new ones. */
export function compareSamplers(group: ProcessGroup): void {
  const own = samplerSettingsOf(group);
  compared.set(group, own);
  const byRank = group.allGatherObjectSync(own, { label: "compare samplers" });
  const warning = group.rank === 0 && samplerWarning(byRank);
  if (warning) warnOnce(group, warning);
}
