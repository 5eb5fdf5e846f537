// Rank functions for the tests of the harness.
import { DistError, initProcessGroup } from "@rankwise/core";
import { solo } from "../solo-backend.js";

export default async function meet({ args }) {
  const world = await initProcessGroup({ backend: solo() });
  await world.close();
  return { rank: world.rank, size: world.size, args, color: process.env.COLOR };
}

export function endDifferently({ rank }) {
  console.error(`rank ${rank} was here`);
  if (rank === 1) throw new DistError("ERR_DIST_TIMEOUT", "too late", { ranks: [2] });
  if (rank === 2) process.exit(7);
  return "fine";
}

export async function converse({ tell, heard }) {
  await tell("ready", process.pid);
  return heard("go");
}

export function linger() {
  setInterval(() => {}, 1000);
}
