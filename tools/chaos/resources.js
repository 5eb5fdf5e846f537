// The sockets, event queues and shared memory that this process holds. Only Linux tells.
import { readFileSync, readdirSync, readlinkSync } from "node:fs";

const isShared = (name) => /\/chaos-|memfd:/.test(name);

function targetOf(descriptor) {
  try {
    return readlinkSync(`/proc/self/fd/${descriptor}`);
  } catch {
    return "the listing's own descriptor";
  }
}

export function resources() {
  if (process.platform !== "linux") return [];
  const targets = readdirSync("/proc/self/fd").map(targetOf);
  return [
    ...targets.filter((name) => /^(socket|pipe|anon_inode):/.test(name) || isShared(name)),
    ...readFileSync("/proc/self/maps", "utf8").split("\n").filter(isShared),
  ];
}
