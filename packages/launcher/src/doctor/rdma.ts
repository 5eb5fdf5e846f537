// What `rankwise doctor` says of InfiniBand and RoCE.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { UcxInfo } from "./backends.js";

/** The kernel lists every RDMA device here, RoCE's too. */
const DEVICES = "/sys/class/infiniband";

interface Port {
  /** As UCX names it, such as "mlx5_0:1". */
  readonly name: string;
  readonly isActive: boolean;
  readonly description: string;
}

const list = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

function readPort(device: string, number: string): Port {
  const read = (file: string) =>
    readFileSync(join(DEVICES, device, "ports", number, file), "utf8").trim();
  const name = `${device}:${number}`;
  const state = read("state")
    .replace(/^\d+: /, "")
    .toLowerCase();
  const isActive = state === "active";
  // Some drivers refuse to give the rate of a port that is down.
  const facts = [read("link_layer"), state, ...(isActive ? [read("rate")] : [])];
  return { name, isActive, description: `${name}: ${facts.join(", ")}` };
}

export const describeUcx = ({ available, version, devices, reason }: UcxInfo) =>
  available ? `version ${version}, on ${devices.join(" ")}` : `unavailable: ${reason}`;

export function describeRdma(ucx: UcxInfo | undefined): string {
  const ports = list(DEVICES).flatMap((device) =>
    list(join(DEVICES, device, "ports")).map((number) => readPort(device, number)),
  );
  const lines = ports.map(({ description }) => description);
  const active = ports.filter(({ isActive }) => isActive);
  if (active.length === 0) return lines.join("\n") || "none";
  const isUsable = active.some(({ name }) =>
    ucx?.devices.some((each) => each.endsWith(`/${name}`)),
  );
  const first = isUsable ? "" : "install UCX with its verbs transports (rdma-core), and ";
  return [...lines, `To send data between hosts by RDMA, ${first}set RANKWISE_TRANSPORT=ucx`].join(
    "\n",
  );
}
