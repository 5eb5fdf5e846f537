// A group's communicators, one per backend, and the choice between them by device.
import type { Backend, Communicator } from "../backend/backend.js";
import type { Operation } from "../backend/operation.js";
import { DistError } from "../errors.js";

export interface Lane {
  readonly backend: Backend;
  readonly communicator: Communicator;
}

function laneForDevice(lanes: readonly Lane[], device: string): Lane | undefined {
  for (const lane of lanes) if (lane.backend.devices[0] === device) return lane;
  return lanes.find((lane) => lane.backend.devices.includes(device));
}

export function laneFor(lanes: readonly Lane[], operation: Operation): Lane {
  const first = lanes[0]!;
  return first.backend.devices[0] === operation.device ? first : otherLaneFor(lanes, operation);
}

function otherLaneFor(lanes: readonly Lane[], operation: Operation): Lane {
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
