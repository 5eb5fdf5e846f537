// Programs that a user has bundled with esbuild: each works, or says to mark the packages external.
import { execFile } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { folderWith } from "rankwise-test-utils/folder";
import { expect, test } from "vitest";
import { ROOT } from "../../checks/repository.js";

// Tries everything that runs or loads a file of its package, and prints how each ended.
const PROGRAM = `
  import { appendFileSync } from "node:fs";
  import { pathToFileURL } from "node:url";
  import { initProcessGroup } from "@rankwise/core";
  import { runFailureConformance, runRanks } from "@rankwise/core/testing";
  import { glooTcp } from "@rankwise/gloo-tcp";
  import { spawn } from "@rankwise/launcher";
  import { ncclInfo } from "@rankwise/nccl";
  import { FileStore, HashStore, TcpStore } from "@rankwise/store";

  appendFileSync("runs", "ran");
  const close = (opened) => opened.close();
  const uses = {
    memory: () => new HashStore().add("n", 1),
    server: () => TcpStore.listen().then(close),
    file: () => FileStore.open("store").then(close),
    group: () => initProcessGroup({ backend: glooTcp() }).then(close),
    nccl: async () => {
      if (ncclInfo().reason?.includes("addon")) throw new Error(ncclInfo().reason);
    },
    spawn: () => spawn("rank.mjs", { nprocs: 1 }),
    harness: () => runRanks("rank.mjs", { size: 1 }),
    failures: () => runFailureConformance(pathToFileURL("rank.mjs")),
  };
  const attempt = (name) => uses[name]().then(() => "works", (error) => error.message);
  Promise.all(process.argv.slice(2).map(attempt)).then((all) => console.log(JSON.stringify(all)));`;

/** Bundles the program as `server`, like the store's own thread, runs it, and gives the outcomes. */
async function outcomesOf(uses, { format = "esm", ...options }) {
  const name = format === "esm" ? "dist/server.js" : "dist/server.cjs";
  const cwd = folderWith({
    "package.json": { name: "app", type: "module" },
    "main.mjs": PROGRAM,
    "rank.mjs": "export default () => {};",
  });
  symlinkSync(join(ROOT, "tools/node_modules"), join(cwd, "node_modules"));
  const files = {
    absWorkingDir: cwd,
    entryPoints: { server: "main.mjs" },
    outdir: "dist",
    outExtension: { ".js": extname(name) },
  };
  await build({ ...files, bundle: true, platform: "node", logLevel: "error", format, ...options });
  const run = promisify(execFile);
  const { stdout } = await run(process.execPath, [name, ...uses], { cwd });
  expect(readFileSync(join(cwd, "runs"), "utf8")).toBe("ran");
  return JSON.parse(stdout);
}

const advice = (name) =>
  expect.stringMatching(`@rankwise/${name} needs files .* Mark @rankwise/\\* as external`);

test.each([
  { format: "esm", splitting: true },
  { format: "cjs", minify: true },
])("a bundle made with %j runs once, and says to mark the packages external", async (options) => {
  const uses = ["memory", "server", "file", "group", "nccl", "spawn", "failures"];
  const owners = ["store", "store", "gloo-tcp", "nccl", "launcher", "core"];
  expect(await outcomesOf(uses, options)).toEqual(["works", ...owners.map(advice)]);
});

test("so does a bundle that leaves out only some of them", async () => {
  const outcomes = await outcomesOf(["server", "harness"], { external: ["@rankwise/store"] });
  expect(outcomes).toEqual(["works", advice("core")]);
});

test("a bundle that follows the advice works", async () => {
  const uses = ["server", "file", "group", "nccl", "spawn", "harness"];
  expect(await outcomesOf(uses, { external: ["@rankwise/*"] })).toEqual(uses.map(() => "works"));
});
