// Loads the CUDA driver and NVIDIA's libraries, or says what was tried and what to install.
import { dirname } from "node:path";
import { inspect } from "node:util";
import { DistError } from "@rankwise/core";
import { invalidArgument, messageOf } from "./errors.js";
import { native } from "./native.js";
import { NCCL, searchPaths } from "./search-paths.js";
import type { Library } from "./search-paths.js";

export interface NcclInfo {
  /** Whether there are a driver, a GPU and a recent enough NCCL. */
  readonly available: boolean;
  /** NCCL's, such as `"2.32.3"`, if it could be loaded. */
  readonly version?: string;
  /** The number of GPUs that this process can see. */
  readonly devices: number;
  /** Why it is not available, and what to do. */
  readonly reason?: string;
}

function countDevices(): number {
  const addon = native();
  let devices: number;
  try {
    devices = addon.openDriver();
  } catch (cause) {
    throw new Error(
      `the CUDA driver, libcuda.so.1, cannot be used (${messageOf(cause)}). Install NVIDIA's ` +
        "driver, and in a container pass the GPUs in, as with `docker run --gpus all`",
      { cause },
    );
  }
  if (devices > 0) return devices;
  const visible = process.env.CUDA_VISIBLE_DEVICES;
  const hint = visible === undefined ? "" : ` CUDA_VISIBLE_DEVICES, which is "${visible}", and`;
  throw new Error(`the CUDA driver finds no GPU. Check${hint} what nvidia-smi lists`);
}

/** Gives what `open` gives for the first copy of `library` that it accepts. */
export function loadLibrary<T>(library: Library, open: (path: string) => T): T {
  const { name, variable, files, toolkit, install } = library;
  const attempts: string[] = [];
  for (const path of searchPaths(library)) {
    try {
      return open(path);
    } catch (error) {
      const why = messageOf(error).replace(`${path}: `, "");
      // Node has loaded the system's C++ library, and conda's libraries may need conda's newer one.
      const isCxx = /GLIBCXX|CXXABI/.test(why);
      attempts.push(`${path} (${why}${isCxx ? `; put ${dirname(path)} on LD_LIBRARY_PATH` : ""})`);
    }
  }
  const scope = process.env[variable]
    ? `${variable} names`
    : `Looked on the loader's path, in the conda prefix${toolkit ? ", in the CUDA toolkit" : ""} ` +
      "and in PyTorch's wheels, and tried";
  throw new Error(
    `no usable ${name} library was found. ${scope} ${attempts.join(", ")}. Install ${install}, ` +
      `or set ${variable} to the path of a ${files.join(" or ")}`,
  );
}

function loadNccl(): string {
  const addon = native();
  const code = loadLibrary(NCCL, (path) => addon.openNccl(path));
  return [Math.floor(code / 10_000), Math.floor(code / 100) % 100, code % 100].join(".");
}

/** What this host offers the backend. It never throws. */
export function ncclInfo(): NcclInfo {
  const reasons = new Set<string>();
  const attempt = <T>(load: () => T): T | undefined => {
    try {
      return load();
    } catch (error) {
      reasons.add(messageOf(error));
      return undefined;
    }
  };
  const devices = attempt(countDevices) ?? 0;
  const version = attempt(loadNccl);
  return {
    available: reasons.size === 0,
    ...(version && { version }),
    devices,
    ...(reasons.size > 0 && { reason: [...reasons].join(". Also, ") }),
  };
}

/** Runs a step that uses the driver, and reports its failure as the backend's. */
export function withDriver<T>(step: (devices: number) => T): T {
  try {
    return step(countDevices());
  } catch (cause) {
    if (cause instanceof DistError) throw cause;
    throw new DistError("ERR_DIST_BACKEND", messageOf(cause), { cause });
  }
}

export function checkDeviceIndex(device: unknown): void {
  if (device !== undefined && !(Number.isInteger(device) && (device as number) >= 0)) {
    throw invalidArgument(`device must be a GPU's index, from 0, but is ${inspect(device)}`);
  }
}

/** The GPU to use when none is named. */
export function defaultDevice(): number {
  const device = Number(process.env.LOCAL_RANK ?? 0);
  checkDeviceIndex(device);
  return device;
}

export function checkDeviceExists(device: number, devices: number): void {
  if (device < devices) return;
  throw new Error(
    `there is no GPU ${device}: this process sees ${devices}. The device defaults to LOCAL_RANK, ` +
      "so start no more ranks on a host than it has GPUs, or pass { device }",
  );
}
