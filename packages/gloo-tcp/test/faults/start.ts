// Starts the ranks of a fault test, and ends them with it.
import { startRanks } from "@rankwise/core/testing";
import { onTestFinished } from "vitest";

export const allSay = (ranks, topic) => Promise.all(ranks.map((rank) => rank.heard(topic)));

/** Resolves once every rank is past `connectAll`. */
export async function start(file, name, size, args = {}, options = {}) {
  const job = await startRanks(new URL(file, import.meta.url), { name, size, args, ...options });
  onTestFinished(() => job.stop());
  if (args.hostsStore) {
    const port = await job.ranks[0].heard("port");
    for (const rank of job.ranks) rank.tell("port", port);
  }
  await allSay(job.ranks, "connected");
  for (const rank of job.ranks) rank.tell("go");
  return job;
}
