// Loads the addon that locks files, when the first FileStore is opened.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";
import { explain, StoreError } from "../errors.js";

interface Addon {
  tryLock(fd: number, exclusive: boolean): number;
}

let addon: Addon | undefined;

export function loadAddon(): Addon {
  if (addon) return addon;
  const folder = fileURLToPath(new URL("../..", import.meta.url));
  const platform = `${process.platform}-${process.arch}`;
  const built = `${folder}build/Release/flock.node`;
  const path = existsSync(built) ? built : `${folder}prebuilds/${platform}/flock.node`;
  try {
    return (addon = createRequire(import.meta.url)(path) as Addon);
  } catch (cause) {
    throw new StoreError(
      "ERR_STORE_UNSUPPORTED",
      `FileStore needs its flock addon, which did not load on ${platform}: ` +
        `${explain(cause).split("\n")[0]}\n` +
        `With cmake and a C++20 compiler installed, run "npm run build:native" in ${folder}\n` +
        "Or use a TcpStore, which needs no addon.",
      { cause },
    );
  }
}

/** Takes the lock unless another descriptor is in the way. Closing `fd` releases it. */
export function tryLock(fd: number, mode: "shared" | "exclusive"): boolean {
  const errno = loadAddon().tryLock(fd, mode === "exclusive");
  if (errno === 0 || errno === constants.errno.EWOULDBLOCK) return errno === 0;
  const name = Object.entries(constants.errno).find(([, value]) => value === errno)?.[0];
  throw new Error(`flock failed with ${name ?? errno}; the file system must support locks`);
}
