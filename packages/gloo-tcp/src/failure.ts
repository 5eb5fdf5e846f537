// Failures as the engine and as the rest of Rankwise spell them.
import { DistError } from "@rankwise/core";
import type { DistErrorCode } from "@rankwise/core";
import type { NativeFailure } from "./native.js";
import { FAILURE_CODES } from "./ops.generated.js";

const CODES: readonly DistErrorCode[] = FAILURE_CODES;

export function fromNative({ code, id, ranks, message }: NativeFailure): DistError {
  return new DistError(CODES[code]!, message, { worldRanks: ranks, failureId: id });
}

export function toNative({ code, failureId = 0n, worldRanks, message }: DistError): NativeFailure {
  const known = CODES.includes(code) ? code : "ERR_DIST_BACKEND";
  return { code: CODES.indexOf(known), id: failureId, ranks: worldRanks, message };
}
