// Sends and receives as NCCL calls on their peers' links, and as copies where the peer is this rank.
import { ANY_RANK, DTYPE_BYTES } from "@rankwise/core/backend";
import type { PointToPoint, Transfer, View } from "@rankwise/core/backend";
import { unsupported } from "../errors.js";
import { NO_COMM, linkFrom, linkTo } from "./comm-ids.js";
import type { Position } from "./collectives.js";
import { NOWHERE, Program } from "./program.js";
import type { Part } from "./program.js";
import type { Loopback } from "./loopback.js";
import { Stager } from "./stager.js";
import { asBytes } from "./wire.js";

/** A send up to this size is copied aside, so that its call need not wait for the receive. */
const EAGER_BYTES = 64 * 1024;

const isEager = ({ direction, view }: Transfer): boolean =>
  direction === "send" && view.count * DTYPE_BYTES[view.dtype] <= EAGER_BYTES;

const commOf = ({ direction, peer }: Transfer): number =>
  direction === "send" ? linkTo(peer) : linkFrom(peer);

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
  const stager = (part: Part, { dtype }: View) => new Stager(program, part, asBytes(dtype), device);
  const own = transfers.filter(({ peer }) => peer === rank);
  const local = own.length > 0 || transfers.some(isEager) ? program.addPart(NO_COMM) : undefined;

  const links = new Map<number, Part>();
  for (const transfer of transfers) {
    if (transfer.peer === rank) continue;
    const { direction, view } = transfer;
    const comm = commOf(transfer);
    const part = links.get(comm) ?? Object.assign(program.addPart(comm), { awaited: false });
    links.set(comm, part);
    part.awaited ||= !isEager(transfer);

    let place = isEager(transfer)
      ? stager(local!, view).snapshot([view])
      : stager(part, view)[direction === "send" ? "read" : "write"]([view]);
    // An empty message still has to arrive, so it travels as a byte that nobody reads.
    if (view.count === 0) place = program.reserve("scratch", 1);
    const bytes = Math.max(view.count * DTYPE_BYTES[view.dtype], 1);
    // On a link, the sender is rank 0 and the receiver rank 1.
    if (direction === "send") part.calls.call("send", place, NOWHERE, bytes, asBytes("uint8"), 1);
    else part.calls.call("recv", NOWHERE, place, bytes, asBytes("uint8"), 0);
  }
  // Last, since nothing may refuse the call once the loopback has paired its messages.
  if (own.length > 0) {
    loopback.route(own, operation, (from, to) => {
      const stage = stager(local!, from);
      stage.forward(stage.read([from]), stage.write([to]), from.count);
    });
  }
  return program;
}
