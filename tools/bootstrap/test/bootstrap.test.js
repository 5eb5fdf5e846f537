// The bootstrap in a tiny workspace, where scripts that log their calls stand in for npx, pnpm and turbo.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "rankwise-test-utils/folder";

const logging = (name, rest) => `#!/bin/sh\necho "${name} $*" >> "$FIXTURE/log"\n${rest}\n`;

function workspace() {
  const root = folderWith({
    log: "",
    "package.json": { type: "module", packageManager: "pnpm@1.2.3" },
    "path/npx": logging("npx", 'mkdir -p "$FIXTURE/node_modules/.pnpm/$2"'),
    "node_modules/.bin/pnpm": logging("pnpm", "echo chatter"),
    "node_modules/.bin/turbo": logging("turbo", 'echo "build output"; exit "${BUILD_STATUS:-0}"'),
    "node_modules/.bin/tool": '#!/bin/sh\nprintf "[%s]" "$@"; exit 7\n',
  });
  cpSync(new URL("..", import.meta.url), join(root, "tools/bootstrap"), { recursive: true });
  const script = join(root, "tools/bootstrap/run.js");
  const env = { FIXTURE: root, PATH: join(root, "path") + delimiter + process.env.PATH };
  return {
    root,
    start: (args) => spawn(process.execPath, [script, ...args], { env }),
    run: (args = [], variables = {}) => {
      writeFileSync(join(root, "log"), "");
      const options = { env: { ...env, ...variables }, encoding: "utf8" };
      const result = spawnSync(process.execPath, [script, ...args], options);
      const log = readFileSync(join(root, "log"), "utf8");
      return { ...result, log, called: log.match(/^\w+/gm) };
    },
  };
}

test("it installs and builds, and fetches pnpm only when the pinned one is not there", () => {
  const { root, run } = workspace();
  const first = run();
  expect(first).toMatchObject({ status: 0, stdout: "", called: ["npx", "turbo"] });
  expect(first.log).toMatch(/pnpm@1\.2\.3.*--frozen-lockfile.*\nturbo run build build:native/);
  expect(run().called).toEqual(["pnpm", "turbo"]);
  expect(run(["--no-build", "tool"])).toMatchObject({ status: 7, called: ["pnpm"] });
  writeFileSync(join(root, "package.json"), '{ "type": "module", "packageManager": "pnpm@2.0.0" }');
  expect(run().called).toEqual(["npx", "turbo"]);
});

test("the command gets its arguments and stdout, and decides the exit status", () => {
  const { run } = workspace();
  expect(run(["tool", "two words", "$HOME"])).toMatchObject({
    status: 7,
    stdout: "[two words][$HOME]",
  });
  expect(run(["sh", "-c", "kill -KILL $$"]).status).toBe(137);
  expect(run(["no-such-tool"]).status).toBe(127);
});

test("a failed build shows its output, and the command is not run", () => {
  const result = workspace().run(["tool"], { BUILD_STATUS: "3" });
  expect(result).toMatchObject({ status: 3, stdout: "" });
  expect(result.stderr).toMatch(/build output\s+Building failed/);
});

test.each(["SIGTERM", "SIGINT", "SIGUSR1"])("%s reaches the command", async (signal) => {
  const program = `process.on("${signal}", () => process.exit(9)); console.log(); process.stdin.resume()`;
  const bootstrap = workspace().start([process.execPath, "-e", program]);
  await once(bootstrap.stdout, "data");
  bootstrap.kill(signal);
  expect(await once(bootstrap, "exit")).toEqual([9, null]);
});

test("every missing prerequisite is named, with how to install it", () => {
  const { root, run } = workspace();
  const { status, stderr, called } = run([], { PATH: join(root, "path") });
  expect({ status, called }).toEqual({ status: 1, called: null });
  for (const name of ["CMake", "C\\+\\+20 compiler", "make or ninja"]) {
    expect(stderr).toMatch(new RegExp(`${name}.*: .*install`));
  }
  expect(run([], { CXX: "false" }).stderr).toMatch(/missing:\n {2}A C\+\+20 compiler.*\n$/);
});
