// Failures as the engine and as the rest of Rankwise spell them.
import { DistError } from "@rankwise/core";
import type { DistErrorCode } from "@rankwise/core";
import type { NativeFailure } from "./native.js";

// In the order of the enum in native/engine/failure.h.
const CODES: readonly DistErrorCode[] = [
  "ERR_DIST_MISMATCH",
  "ERR_DIST_PEER_LOST",
  "ERR_DIST_TIMEOUT",
  "ERR_DIST_ABORTED",
  "ERR_DIST_BACKEND",
];

export function fromNative({ code, ranks, message }: NativeFailure): DistError {
  return new DistError(CODES[code]!, message, { worldRanks: ranks });
}

export function toNative({ code, worldRanks, message }: DistError): NativeFailure {
  const known = CODES.includes(code) ? code : "ERR_DIST_BACKEND";
  return { code: CODES.indexOf(known), ranks: worldRanks, message };
}
