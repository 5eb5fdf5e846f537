// What this backend can do on this machine, for `rankwise doctor` and for bug reports.
import { sharedMemoryFolder } from "./host.js";
import { addon } from "./native.js";

export interface GlooTcpInfo {
  /** Whether the addon loads. If not, `reason` says why and how to fix it. */
  available: boolean;
  reason?: string;
  /** The instruction set that reductions use. */
  kernel: string;
  /** The instruction sets that there are kernels for and that this CPU has, best first. */
  cpuFeatures: string[];
  sharedMemory: { available: boolean; reason?: string };
  /** Whether the system lets a process read another's memory, which saves a copy of large messages. */
  singleCopy: boolean;
  /** The cores' worth of time that cgroups allow this process, if they limit it. */
  cpuQuota?: number;
  /** Whether `transport: "ucx"` would work, and on which devices, such as `"rc_verbs/mlx5_0:1"`. */
  ucx: { available: boolean; reason?: string; version?: string; devices: string[] };
}

function ucxInfo(): GlooTcpInfo["ucx"] {
  try {
    const { version, devices } = addon().describeUcx();
    return { available: true, version, devices: devices.split(",") };
  } catch (error) {
    return { available: false, reason: (error as Error).message, devices: [] };
  }
}

/** Never throws. It loads UCX, if that is installed. */
export function glooTcpInfo(): GlooTcpInfo {
  try {
    const host = addon().describeHost(sharedMemoryFolder());
    const reason = host.sharedMemoryError;
    return {
      available: true,
      kernel: host.kernel,
      cpuFeatures: host.kernels.split(","),
      sharedMemory: reason ? { available: false, reason } : { available: true },
      singleCopy: host.singleCopy,
      ...(Number.isFinite(host.cpuQuota) && { cpuQuota: host.cpuQuota }),
      ucx: ucxInfo(),
    };
  } catch (error) {
    const reason = (error as Error).message;
    return {
      available: false,
      reason,
      kernel: "none",
      cpuFeatures: [],
      sharedMemory: { available: false },
      singleCopy: false,
      ucx: { available: false, reason, devices: [] },
    };
  }
}
