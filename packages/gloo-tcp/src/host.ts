// What this process can tell of its host: its identity, addresses and shared memory.
import { readFileSync, readlinkSync } from "node:fs";
import { hostname, networkInterfaces } from "node:os";
import { DistError } from "@rankwise/core";

/** Equal for processes under one kernel and one network stack. Host names need not be unique. */
export function hostId(): string {
  if (process.env["RANKWISE_HOST_ID"]) return process.env["RANKWISE_HOST_ID"];
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/net")}`;
  } catch {
    return hostname();
  }
}

export function addressOfInterface(name: string): string {
  const interfaces = networkInterfaces();
  // A link-local IPv6 address means nothing without the caller's own interface name.
  const usable = interfaces[name]?.filter(({ scopeid }) => !scopeid) ?? [];
  const chosen = usable.find(({ family }) => family === "IPv4") ?? usable[0];
  if (chosen) return chosen.address;
  throw new DistError(
    "ERR_DIST_INVALID_ARGUMENT",
    `the interface "${name}" has no usable address on host ${hostname()}, which has ${Object.keys(interfaces).join(", ")}`,
  );
}

export const sharedMemoryFolder = (): string => process.env["RANKWISE_SHM_DIR"] || "/dev/shm";
