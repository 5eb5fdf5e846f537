// A group's communicators, one per backend, and the choice between them by device.
import type { Backend, Communicator } from "../backend/backend.js";
import type { Operation } from "../backend/operation.js";
import { DistError } from "../errors.js";
import type { SupportCheck } from "./support.js";

export interface GroupBackend {
  readonly backend: Backend;
  readonly communicator: Communicator;
  readonly checkSupport: SupportCheck | undefined;
}

type Backends = readonly GroupBackend[];

function backendForDevice(backends: Backends, device: string): GroupBackend | undefined {
  for (const each of backends) if (each.backend.devices[0] === device) return each;
  return backends.find((each) => each.backend.devices.includes(device));
}

/** The communicator, if a group has only one, and it takes any call on host tensors. */
export function soleCpuCommunicator([first, ...others]: Backends): Communicator | undefined {
  const isSole = others.length === 0 && first?.backend.devices.includes("cpu");
  return isSole && !first?.checkSupport ? first?.communicator : undefined;
}

/** The CPU backend connects first, since it may offer a control plane to the others. */
export const inStartingOrder = (backends: readonly Backend[]): Backend[] =>
  backends.toSorted((a, b) => Number(b.devices[0] === "cpu") - Number(a.devices[0] === "cpu"));

/** What supervises a communicator: its control plane, which may be shared, or else itself. */
const supervisorOf = ({ communicator }: GroupBackend): object =>
  communicator.controlPlane ?? communicator;

/** Chooses the operation's communicator, and tells the others to skip its sequence number. */
export function communicatorFor(backends: Backends, operation: Operation): Communicator {
  const { sequence, method, device } = operation;
  const chosen = backendFor(backends, operation);
  chosen.checkSupport?.(operation);
  for (const each of backends) {
    if (sequence > 0 && supervisorOf(each) !== supervisorOf(chosen))
      each.communicator.skip(sequence, `${method} on ${device}`);
  }
  return chosen.communicator;
}

function backendFor(backends: Backends, operation: Operation): GroupBackend {
  const serving = backendForDevice(backends, operation.device);
  if (serving) return serving;
  if (operation.method === "barrier" || operation.kind === "objects") return backends[0]!;
  const served = backends.map(
    ({ backend }) => `${backend.name} serves ${backend.devices.join(" and ")}`,
  );
  throw new DistError(
    "ERR_DIST_UNSUPPORTED",
    `no backend of this group serves ${operation.device} tensors (${served.join("; ")}). ` +
      "Add one to initProcessGroup's backend list",
  );
}
