// The sockets, event queues and shared memory that this process holds. Only Linux tells.
import { readFileSync, readdirSync, readlinkSync } from "node:fs";

/** @type {(name: string) => boolean} */
const isShared = (name) => /\/chaos-|memfd:/.test(name);

/** @type {(descriptor: string) => string} */
function targetOf(descriptor) {
  try {
    return readlinkSync(`/proc/self/fd/${descriptor}`);
  } catch {
    return "the listing's own descriptor";
  }
}

/** @type {() => string[]} */
export function resources() {
  if (process.platform !== "linux") return [];
  const targets = readdirSync("/proc/self/fd").map(targetOf);
  return [
    ...targets.filter((name) => /^(socket|pipe|anon_inode):/.test(name) || isShared(name)),
    ...readFileSync("/proc/self/maps", "utf8").split("\n").filter(isShared),
  ];
}
