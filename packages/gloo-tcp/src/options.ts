// The options of `glooTcp()`.
import { inspect } from "node:util";
import { DistError } from "@rankwise/core";

export interface GlooTcpOptions {
  /** What carries data between hosts: `RANKWISE_TRANSPORT`, or else `"tcp"`. `"ucx"` is for InfiniBand and RoCE. */
  transport?: "tcp" | "ucx" | undefined;
  /** Whether ranks on one host talk through shared memory. True unless given. */
  sharedMemory?: boolean | undefined;
  /** The network interface to listen on, such as `"eth0"`, instead of the one that leads to the store. */
  interface?: string | undefined;
  /** How long a rank may be silent before it counts as lost. 30 000 unless given. */
  heartbeatTimeoutMs?: number | undefined;
}

export type Transport = NonNullable<GlooTcpOptions["transport"]>;

export interface Settings {
  readonly transport: Transport;
  readonly sharedMemory: boolean;
  readonly interface: string | undefined;
  readonly heartbeatTimeoutMs: number;
}

const A_YEAR_MS = 365 * 24 * 3600 * 1000;

function refuse(problem: string, value: unknown): never {
  throw new DistError(
    "ERR_DIST_INVALID_ARGUMENT",
    `glooTcp: ${problem}, but got ${inspect(value)}`,
  );
}

function transportFrom(option: unknown): Transport {
  const variable = process.env["RANKWISE_TRANSPORT"];
  const name = option === undefined ? variable?.trim().toLowerCase() || "tcp" : option;
  if (name === "tcp" || name === "ucx") return name;
  if (option === undefined) refuse("RANKWISE_TRANSPORT must be tcp or ucx", variable);
  refuse('transport must be "tcp" or "ucx"', option);
}

export function settingsFrom(options: GlooTcpOptions): Settings {
  if (typeof options !== "object" || options === null)
    refuse("the options must be an object", options);
  const {
    transport,
    sharedMemory = true,
    interface: name,
    heartbeatTimeoutMs = 30_000,
    ...unknown
  } = options;
  for (const key in unknown)
    refuse("the options are transport, sharedMemory, interface and heartbeatTimeoutMs", key);
  if (typeof sharedMemory !== "boolean") refuse("sharedMemory must be true or false", sharedMemory);
  if (name !== undefined && typeof name !== "string") refuse("interface must be a name", name);
  if (typeof heartbeatTimeoutMs !== "number" || !(heartbeatTimeoutMs >= 1)) {
    refuse("heartbeatTimeoutMs must be a number of at least 1", heartbeatTimeoutMs);
  }
  return {
    transport: transportFrom(transport),
    sharedMemory,
    interface: name,
    heartbeatTimeoutMs: Math.min(heartbeatTimeoutMs, A_YEAR_MS),
  };
}
