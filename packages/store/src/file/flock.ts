// Loads the addon that locks files, when the first FileStore is opened.
import { constants } from "node:os";
import { StoreError } from "../errors.js";
import { addonLoader } from "../runtime/addon.js";
import { packageFile } from "../runtime/package-file.js";

interface Addon {
  tryLock(fd: number, exclusive: boolean): number;
}

export const loadAddon = addonLoader<Addon>(
  () => packageFile("@rankwise/store", import.meta.url, "."),
  "flock",
  (problem, cause) => {
    const message = `FileStore ${problem}\nOr use a TcpStore, which needs no addon.`;
    return new StoreError("ERR_STORE_UNSUPPORTED", message, { cause });
  },
);

/** Takes the lock unless another descriptor is in the way. Closing `fd` releases it. */
export function tryLock(fd: number, mode: "shared" | "exclusive"): boolean {
  const errno = loadAddon().tryLock(fd, mode === "exclusive");
  if (errno === 0 || errno === constants.errno.EWOULDBLOCK) return errno === 0;
  const name = Object.entries(constants.errno).find(([, value]) => value === errno)?.[0];
  throw new Error(`flock failed with ${name ?? errno}; the file system must support locks`);
}
