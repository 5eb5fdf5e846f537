// A group's communicators, one per backend, and the choice between them by device.
import type { Backend, Communicator } from "../backend/backend.js";
import { MissingMethod } from "../backend/capabilities.js";
import { viewsOf, type Operation } from "../backend/operation.js";
import { DistError, invalidArgument } from "../errors.js";
import type { DeviceStream } from "../tensor/tensor.js";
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

/** The operation with the caller's stream, which no backend may then ignore. */
export function onStream(
  backends: Backends,
  operation: Operation,
  stream: DeviceStream,
): Operation {
  const { method, device } = operation;
  if (device !== stream.device) {
    const hasTensors = viewsOf(operation).length > 0;
    // An empty list of tensors has no device, and leaves nothing to order.
    if (!hasTensors && method !== "barrier" && operation.kind !== "objects") return operation;
    const other = hasTensors ? `the tensors are on ${device}` : `${method} has no tensors`;
    throw invalidArgument(`the stream orders work on ${stream.device}, but ${other}`);
  }
  const { name, capabilities } = backendFor(backends, operation).backend;
  if (!capabilities?.streams) {
    const message = `the backend ${name} takes no stream. A newer version of it may`;
    throw new DistError("ERR_DIST_UNSUPPORTED", message);
  }
  return { ...operation, stream };
}

function backendFor(backends: Backends, operation: Operation): GroupBackend {
  const serving = backendForDevice(backends, operation.device);
  if (serving) return serving;
  if (operation.method === "barrier" || operation.kind === "objects") return backends[0]!;
  const served = backends.map(
    ({ backend }) => `${backend.name} serves ${backend.devices.join(" and ")}`,
  );
  throw new MissingMethod(
    operation.method,
    `no backend of this group serves ${operation.device} tensors (${served.join("; ")}). ` +
      "Add one to initProcessGroup's backend list",
  );
}
