// Why a server closed the connection at a request, which is the protocol's only way to refuse one.
import { StoreError } from "../errors.js";
import { notACounter, readCounter } from "../values.js";
import { encodeKey, tryCheck, tryGet } from "./requests.js";
import type { Channel } from "./wire.js";

/** Looks for the reason on another connection. It rejects if the server has gone. */
export type Diagnose = (channel: Channel) => Promise<StoreError | undefined>;

export const badCounter =
  (key: string): Diagnose =>
  async (channel) => {
    const values = await tryGet(channel, [encodeKey(key)]);
    return values && readCounter(values[0]) === undefined ? notACounter(key) : undefined;
  };

/** For the operations that PyTorch added last: a server that still answers does not have them. */
export const missingOperation =
  (storeName: string, operation: string): Diagnose =>
  async (channel) => {
    await tryCheck(channel, []);
    return new StoreError(
      "ERR_STORE_UNSUPPORTED",
      `Cannot use ${operation} on ${storeName}: its server disconnects at the request. If that ` +
        "is PyTorch's, use PyTorch 2.13 or later, without USE_LIBUV=0",
    );
  };
