// A group's communicators, one per backend, and the choice between them by device.
import type { Backend, Communicator } from "../backend/backend.js";
import type { Operation } from "../backend/operation.js";
import { DistError } from "../errors.js";
import type { SupportCheck } from "./support.js";

export interface Lane {
  readonly backend: Backend;
  readonly communicator: Communicator;
  readonly checkSupport: SupportCheck | undefined;
}

function laneForDevice(lanes: readonly Lane[], device: string): Lane | undefined {
  for (const lane of lanes) if (lane.backend.devices[0] === device) return lane;
  return lanes.find((lane) => lane.backend.devices.includes(device));
}

/** The communicator, if a group has only one, and it takes any call on host tensors. */
export function soleCpuCommunicator([first, ...others]: readonly Lane[]): Communicator | undefined {
  const isSole = others.length === 0 && first?.backend.devices.includes("cpu");
  return isSole && !first?.checkSupport ? first?.communicator : undefined;
}

/** The host's backend comes first, since it may offer a control plane to the others. */
export const inStartingOrder = (backends: readonly Backend[]): Backend[] =>
  backends.toSorted((a, b) => Number(b.devices[0] === "cpu") - Number(a.devices[0] === "cpu"));

/** The same object for communicators that share a control plane. */
const supervisorOf = ({ communicator }: Lane): object => communicator.controlPlane ?? communicator;

/** The communicators that will not see a collective are told to skip it. */
export function communicatorFor(lanes: readonly Lane[], operation: Operation): Communicator {
  const { sequence, method, device } = operation;
  const chosen = laneFor(lanes, operation);
  chosen.checkSupport?.(operation);
  for (const lane of lanes) {
    if (sequence > 0 && supervisorOf(lane) !== supervisorOf(chosen))
      lane.communicator.skip(sequence, `${method} on ${device}`);
  }
  return chosen.communicator;
}

function laneFor(lanes: readonly Lane[], operation: Operation): Lane {
  const lane = laneForDevice(lanes, operation.device);
  if (lane) return lane;
  if (operation.method === "barrier" || operation.kind === "objects") return lanes[0]!;
  const served = lanes.map(
    ({ backend }) => `${backend.name} serves ${backend.devices.join(" and ")}`,
  );
  throw new DistError(
    "ERR_DIST_UNSUPPORTED",
    `no backend of this group serves ${operation.device} tensors (${served.join("; ")}). ` +
      "Add one to initProcessGroup's backend list",
  );
}
