// Runs the example, but on the first attempt kills rank 0 while it is saving its second checkpoint.
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";

if (process.env.TORCHELASTIC_RESTART_COUNT === "0") {
  const { rename } = fs;
  let saves = 0;
  fs.rename = (from, to) => {
    const isManifest = String(to).endsWith("rankwise-checkpoint.json");
    if (isManifest && ++saves === 2) process.kill(process.pid, "SIGKILL");
    return rename(from, to);
  };
  syncBuiltinESMExports();
}
await import("../main.ts");
