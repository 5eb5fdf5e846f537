// The engine's sizes: the real ones, and the small ones with which a test needs fewer bytes.
import { readFileSync } from "node:fs";

const HEADER = readFileSync(new URL("../../native/engine/tuning.h", import.meta.url), "utf8");
const SIZE = /size_t (k\w+(?:Bytes|Credit)) = (scaled\()?(\d+) \* ([KM])iB/g;
const UNITS = { K: 2 ** 10, M: 2 ** 20 };

/** `bytes` has the sizes of tuning.h by name, and `env` makes a rank's engine use them. */
function sizes(name, divisor, setting) {
  const entries = Array.from(HEADER.matchAll(SIZE), ([, constant, isScaled, digits, unit]) => [
    constant,
    (digits * UNITS[unit]) / (isScaled ? divisor : 1),
  ]);
  if (entries.length < 10) throw new Error("tuning.h no longer states its sizes as they are read");
  return {
    name,
    bytes: Object.fromEntries(entries),
    env: { RANKWISE_TEST_SMALL_SIZES: setting },
    scaled: (count) => Math.floor(count / divisor),
  };
}

export const REAL_SIZES = sizes("real", 1, undefined);
export const SMALL_SIZES = sizes("small", 16, "1");

/** In a rank: those of its engine. */
export const OWN_SIZES = "RANKWISE_TEST_SMALL_SIZES" in process.env ? SMALL_SIZES : REAL_SIZES;
