// Loaded before core, it makes rank 0 take its host for one with very little memory.
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";

if (process.env.RANK === "0") {
  os.totalmem = () => Number(process.env.RANK_0_MEMORY);
  syncBuiltinESMExports();
}
