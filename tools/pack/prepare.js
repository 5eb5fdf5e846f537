// npm runs this in the clone when it installs the repository from git. It builds the bundle.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";

// It is also run by the workspace's own pnpm, by npm a second time, and by `npx rankwise`.
const isSetUp = existsSync("node_modules/.pnpm");

if (!isSetUp) {
  // npm has just installed the newest versions in range, which would hide the lockfile's.
  rmSync("node_modules", { recursive: true, force: true });
  const command = ["tools/bootstrap/run.js", process.execPath, "tools/pack/bundle.js"];
  process.exitCode = spawnSync(process.execPath, command, { stdio: "inherit" }).status ?? 1;
}
