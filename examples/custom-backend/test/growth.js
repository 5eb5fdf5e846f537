// Ranks 0 and 1 form a group, and rank 2 joins it.
import { initProcessGroup } from "@rankwise/core";
import { files } from "../backend.ts";

export default async function ({ rank }) {
  const options = { backend: files(), elastic: true, join: rank === 2, worldSize: 2 };
  let group = await initProcessGroup(options);
  if (!group.recovery) {
    const grown = await group.grow({ timeoutMs: 60_000 });
    await group.close();
    group = grown;
  }
  const ranks = await group.allGatherObject(rank);
  await group.close();
  return ranks;
}
