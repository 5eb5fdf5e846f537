// A change makes the tasks that could notice it run again, and no others.
import { appendFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { workspaceProgram } from "../../checks/repository.js";
import { snapshot } from "../../pack/test/user.js";

const ALL = "autograd core examples gloo-tcp launcher nccl store test-utils tools";

let copy;
beforeAll(async () => {
  copy = await snapshot();
});

/** The tasks that have a script, as "package#task", with their hashes. */
async function plan(args, env) {
  const command = [workspaceProgram("turbo"), "run", ...args, "--dry=json"];
  const output = await copy.run(command, { TURBO_TELEMETRY_DISABLED: "1", ...env });
  const { tasks } = JSON.parse(output.slice(output.indexOf("{"), output.lastIndexOf("}") + 1));
  const scripts = tasks.filter(({ command }) => command !== "<NONEXISTENT>");
  return new Map(scripts.map(({ taskId, hash }) => [taskId.replace(/^@?rankwise[/-]/, ""), hash]));
}

const changed = (before, after, task) =>
  [...after.keys()]
    .filter((id) => id.endsWith(`#${task}`) && after.get(id) !== before.get(id))
    .map((id) => id.split("#")[0])
    .toSorted((a, b) => a.localeCompare(b))
    .join(" ");

test.each([
  ["test", "packages/autograd/test/checks.js", "autograd tools"],
  ["test", "packages/core/test/open.js", "core tools"],
  ["test", "packages/launcher/bin/rankwise.js", "autograd examples launcher tools"],
  ["test", "packages/nccl/native/abi.h", "autograd examples nccl test-utils tools"],
  ["test", "packages/store/CMakeLists.txt", ALL.replace(" test-utils", "")],
  ["test", "docs/api.md", "examples tools"],
  ["test", "README.md", "tools"],
  ["test", "test-utils/random.js", ALL],
  ["test", "vitest.config.js", ALL],
  ["build:native", "packages/gloo-tcp/native/ops.def", "gloo-tcp nccl"],
  ["lint", "packages/core/test/open.js", "core"],
  ["lint", ".oxlintrc.json", `${ALL} torch`],
  ["typecheck", "packages/core/test/open.js", ""],
  ["typecheck", "packages/nccl/src/index.ts", "autograd examples nccl tools"],
])("%s, after a change to %s", async (task, file, packages) => {
  const before = await plan([task]);
  appendFileSync(copy.at(file), "\n");
  expect(changed(before, await plan([task]), task)).toBe(packages);
});

test.each(["TEST_RUNTIME", "RANKWISE_KERNEL"])("another %s runs every test again", async (name) => {
  expect(changed(await plan(["test"]), await plan(["test"], { [name]: "other" }), "test")).toBe(
    ALL,
  );
});

test("store's tests need no other package's build", async () => {
  const tasks = await plan(["test", "--filter=./packages/store"]);
  expect([...tasks.keys()]).toEqual(["store#build", "store#build:native", "store#test"]);
});
