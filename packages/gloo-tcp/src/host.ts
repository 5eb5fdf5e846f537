// What this process can tell of its host: its identity and shared memory.
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Equal for processes under one kernel and one network stack. Host names need not be unique. */
export function hostId(): string {
  if (process.env["RANKWISE_HOST_ID"]) return process.env["RANKWISE_HOST_ID"];
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/net")}`;
  } catch {
    return hostname();
  }
}

export const sharedMemoryFolder = (): string => process.env["RANKWISE_SHM_DIR"] || "/dev/shm";
