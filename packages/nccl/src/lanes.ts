// How a rank numbers a group's NCCL communicators: one for collectives, and a link each way per peer.

export const COLLECTIVE_LANE = 0;
/** A stream with no communicator, for copies. */
export const LOCAL_LANE = -1;

export const linkTo = (peer: number): number => 2 * peer + 1;
export const linkFrom = (peer: number): number => 2 * peer + 2;

export const peerOf = (link: number): number => (link - 1) >> 1;
export const isOutgoing = (link: number): boolean => link % 2 === 1;

/** The number that the same communicator has on the rank at the other end. */
export function mirror(lane: number, ownRank: number): number {
  if (lane === COLLECTIVE_LANE) return lane;
  return isOutgoing(lane) ? linkFrom(ownRank) : linkTo(ownRank);
}
