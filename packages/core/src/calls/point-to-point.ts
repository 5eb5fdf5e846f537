// A row for each send and receive of tensors, which checks its arguments and describes it.
import type { PointToPoint, PointToPointMethod, Transfer } from "../backend/operation.js";
import { invalidArgument } from "../errors.js";
import { show } from "../show.js";
import { hasOverlap } from "../tensor/overlap.js";
import type { TensorLike } from "../tensor/tensor.js";
import type { View } from "../tensor/view.js";
import {
  NO_TENSOR,
  TAGGED,
  checkRank,
  checkSameDevice,
  checkSender,
  checkTag,
  checkTagOrAny,
  pointToPoint,
  tensorArgument,
} from "./request.js";
import type { Request as AnyRequest } from "./request.js";

type Request = AnyRequest<PointToPointMethod>;

/** One step of `batchSendRecv`. */
export type SendOrRecv =
  | { send: TensorLike; to: number; tag?: number | undefined; recv?: never; from?: never }
  | { recv: TensorLike; from: number | "any"; tag?: number | undefined; send?: never; to?: never };

const STEP_FIELDS = new Set(["send", "to", "recv", "from", "tag"]);

function sending(request: Request, x: unknown, to: unknown, tag: unknown): Transfer {
  const view = tensorArgument(request, x, "the tensor to send");
  return { direction: "send", peer: checkRank(request.size, to, "to"), tag: checkTag(tag), view };
}

function receiving(request: Request, x: unknown, from: unknown, tag: unknown): Transfer {
  const view = tensorArgument(request, x, "the tensor to receive into");
  return { direction: "recv", peer: checkSender(request.size, from), tag: checkTag(tag), view };
}

function operationOf(
  request: Request,
  device: string,
  transfers: readonly Transfer[],
): PointToPoint {
  const { method, sequence, label, timeoutMs } = request;
  return { kind: "pointToPoint", method, sequence, label, timeoutMs, device, transfers };
}

function checkDisjoint(received: readonly View[], sent: readonly View[]): void {
  if (hasOverlap(received, sent)) {
    throw invalidArgument("a tensor to receive into overlaps itself or another tensor of the call");
  }
}

const senderOf = (operation: PointToPoint): number => operation.transfers[0]!.peer;

export const send = pointToPoint("send", TAGGED, (request, x, to: number) => {
  const transfer = sending(request, x, to, request.options?.tag);
  return operationOf(request, transfer.view.device, [transfer]);
});

export const recv = pointToPoint(
  "recv",
  { ...TAGGED, result: senderOf },
  (request, x, from: number | "any") => {
    const transfer = receiving(request, x, from, request.options?.tag);
    if (transfer.view.layout) checkDisjoint([transfer.view], []);
    return operationOf(request, transfer.view.device, [transfer]);
  },
);

export const probe = pointToPoint(
  "probe",
  {
    options: ["tag", "timeoutMs"],
    mayGiveUp: true,
    result: ({ found }: PointToPoint) => found ?? null,
  },
  (request, from) => {
    const peer = checkSender(request.size, from);
    const tag = checkTagOrAny(request.options?.tag);
    return operationOf(request, "cpu", [{ direction: "recv", peer, tag, view: NO_TENSOR }]);
  },
);

export const batchSendRecv = pointToPoint(
  "batchSendRecv",
  TAGGED,
  (request, steps: readonly SendOrRecv[]) => {
    if (!Array.isArray(steps))
      throw invalidArgument(`the batch must be an array, but is ${show(steps)}`);
    const transfers = Array.from(steps, (step: SendOrRecv | undefined, index) => {
      if (!step || (step.send === undefined) === (step.recv === undefined)) {
        throw invalidArgument(
          `batch[${index}] must be { send, to } or { recv, from }, but is ${show(step)}`,
        );
      }
      for (const name in step) {
        if (!STEP_FIELDS.has(name)) throw invalidArgument(`batch[${index}] has no field "${name}"`);
      }
      const tag = step.tag ?? request.options?.tag;
      const transfer =
        step.send === undefined
          ? receiving(request, step.recv, step.from, tag)
          : sending(request, step.send, step.to, tag);
      const stray = transfer.direction === "recv" ? "to" : "from";
      if (step[stray] !== undefined)
        request.warnings.ignored(`a batch's ${transfer.direction}`, stray);
      return transfer;
    });
    const views = { send: [] as View[], recv: [] as View[] };
    for (const { direction, view } of transfers) {
      checkSameDevice(transfers[0]!.view, view);
      views[direction].push(view);
    }
    checkDisjoint(views.recv, views.send);
    return operationOf(request, transfers[0]?.view.device ?? "cpu", transfers);
  },
);
