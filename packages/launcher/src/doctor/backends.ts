// Asks the backends in the user's project about themselves. The launcher depends on none of them.
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { messageOf } from "../errors.js";

export interface Availability {
  readonly available: boolean;
  readonly reason?: string;
}

interface GlooTcpInfo extends Availability {
  readonly kernel: string;
  readonly cpuFeatures: readonly string[];
  readonly sharedMemory: Availability;
  readonly singleCopy: boolean;
  readonly cpuQuota?: number;
  /** Missing before gloo-tcp had UCX. */
  readonly ucx?: UcxInfo;
}

export interface UcxInfo extends Availability {
  readonly version?: string;
  readonly devices: readonly string[];
}

interface NcclInfo extends Availability {
  readonly version?: string;
  readonly devices: number;
}

/** What a backend says, or why it could not be loaded, or nothing if it is not installed. */
export type Probe<Info> = Info | { readonly available: false; readonly reason: string } | undefined;

export const probeGlooTcp = (): Promise<Probe<GlooTcpInfo>> =>
  probe("@rankwise/gloo-tcp", "glooTcpInfo");

export const probeNccl = (): Promise<Probe<NcclInfo>> => probe("@rankwise/nccl", "ncclInfo");

async function probe<Info>(packageName: string, exportName: string): Promise<Probe<Info>> {
  const path = locate(packageName);
  if (!path) return undefined;
  try {
    const backend = (await import(pathToFileURL(path).href)) as Record<string, () => Info>;
    return backend[exportName]?.() ?? { available: false, reason: `it has no ${exportName}()` };
  } catch (error) {
    return { available: false, reason: messageOf(error) };
  }
}

/** Looks from the working directory first, and then from where the launcher is installed. */
function locate(packageName: string): string | undefined {
  const paths = [process.cwd(), fileURLToPath(new URL(".", import.meta.url))];
  try {
    return createRequire(import.meta.url).resolve(packageName, { paths });
  } catch {
    return undefined;
  }
}
