// Objects go over the control connections, so their job has nothing to do but wait for them.
import type { ObjectExchange } from "@rankwise/core/backend";
import { unsupported } from "../errors.js";
import { Program } from "./program.js";

/** A control message is itself serialized, which 4 GiB is too much for. The rest is its envelope. */
const MAX_OBJECT_MIB = 4095;

export function planObjects({ sends }: ObjectExchange): Program {
  if (sends.some(({ bytes }) => bytes.length > MAX_OBJECT_MIB * 2 ** 20)) {
    throw unsupported(
      `on NCCL, an object is at most ${MAX_OBJECT_MIB} MiB. Send it in parts, or its arrays as tensors`,
    );
  }
  return new Program();
}
