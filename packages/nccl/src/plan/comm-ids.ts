// How a rank numbers a group's NCCL communicators: one for collectives, and a link each way per peer.

export const COLLECTIVE_COMM = 0;
/** A stream with no communicator, for copies. */
export const NO_COMM = -1;

export const linkTo = (peer: number): number => 2 * peer + 1;
export const linkFrom = (peer: number): number => 2 * peer + 2;
