// Sends and receives as NCCL calls, or as copies where they are small or the peer is this rank.
import { ANY_RANK, DTYPE_BYTES } from "@rankwise/core/backend";
import type { PointToPoint, Transfer, View } from "@rankwise/core/backend";
import { unsupported } from "../errors.js";
import type { Position } from "./collectives.js";
import { Program } from "./program.js";
import type { Loopback } from "./loopback.js";
import { Stager } from "./stager.js";
import { asBytes } from "./wire.js";

/** A transfer up to this size goes through the host, so that a send need not wait for its receive. */
const EAGER_BYTES = 64 * 1024;

function checkSupported({ tag, peer }: Transfer): void {
  if (tag !== 0) {
    throw unsupported(`NCCL has no tags, and this one is ${tag}: messages are matched in order`);
  }
  if (peer === ANY_RANK) throw unsupported('NCCL cannot receive from "any": name the sender');
}

export function planTransfers(
  operation: PointToPoint,
  { rank, device }: Position,
  loopback: Loopback,
): Program {
  const { transfers } = operation;
  transfers.forEach(checkSupported);
  const program = new Program();
  const stager = ({ dtype }: View) => new Stager(program, asBytes(dtype), device);

  for (const { direction, peer, view } of transfers) {
    if (peer === rank) continue;
    const isSend = direction === "send";
    if (view.count * DTYPE_BYTES[view.dtype] <= EAGER_BYTES) {
      program.beginPart(isSend ? "eagerSend" : "eagerRecv", peer);
      stager(view)[isSend ? "pack" : "unpack"](view);
    } else {
      program.beginPart(direction, peer);
      const place = stager(view)[isSend ? "read" : "write"]([view]);
      program.call(direction, place, place, view.count, asBytes(view.dtype), peer);
    }
  }
  // Last, since nothing may refuse the call once the loopback has paired its messages.
  const own = transfers.filter(({ peer }) => peer === rank);
  if (own.length > 0) {
    program.beginPart("loopback");
    loopback.route(own, operation, (from, to) => {
      const stage = stager(from);
      stage.forward(stage.read([from]), stage.write([to]), from.count);
    });
  }
  return program;
}
