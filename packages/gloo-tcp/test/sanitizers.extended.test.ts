// The engine under the sanitizers, driven by the C++ scenarios in native/ and the C ones in native/c/.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";

const SOURCES = join(import.meta.dirname, "native");
const SEED = process.env.SEED ?? "1";
const JOBS = ["calls", "scans", "aborts", "mismatches", "lost-peers"];
const IN_C = [
  "calls",
  "failures",
  "lost-peer",
  "threads",
  "listeners",
  "refusals",
  "data-plane",
  "abandoned-job",
];
const BUILDS = [
  {
    sanitizers: "address,undefined",
    // With these two, -O1 takes longer to compile than it saves.
    flags: "-O0 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS",
    scenarios: [
      ...JOBS,
      "credit",
      "withdrawals",
      "fuzz-frames",
      "fuzz-notices",
      "fuzz-kernels",
      "fuzz-records",
    ],
  },
  { sanitizers: "thread", flags: "-O1", scenarios: [...JOBS, "rings"] },
];

const run = promisify(execFile);
const folderOf = (sanitizers) => join(SOURCES, "build", sanitizers.replace(",", "-"));

async function build({ sanitizers, flags }) {
  const folder = folderOf(sanitizers);
  const compile = ["C", "CXX"].map(
    (language) => `-DCMAKE_${language}_FLAGS=-g1 -fsanitize=${sanitizers} ${flags}`,
  );
  await run("cmake", ["-S", SOURCES, "-B", folder, ...compile, "-DRANKWISE_WERROR=OFF"]);
  await run("cmake", ["--build", folder]);
}

async function stderrOf(sanitizers, program, args, signal) {
  const env = {
    ...process.env,
    ASAN_OPTIONS: "detect_stack_use_after_return=1",
    TSAN_OPTIONS: "halt_on_error=1",
  };
  // Older sanitizers cannot start where a newer kernel's random layout puts the program.
  const command = ["--addr-no-randomize", join(folderOf(sanitizers), program), ...args];
  return (await run("setarch", command, { env, signal })).stderr;
}

beforeAll(() => Promise.all(BUILDS.map(build)), 600_000);

describe.for(BUILDS)("-fsanitize=$sanitizers", ({ sanitizers, scenarios }) => {
  test.for(scenarios)(`%s, with seed ${SEED}`, async (scenario, { signal }) => {
    expect(await stderrOf(sanitizers, "scenarios", [scenario, SEED], signal)).toBe("");
  });

  test.for(IN_C)("%s, from C", async (scenario, { signal }) => {
    expect(await stderrOf(sanitizers, "c_scenarios", [scenario], signal)).toBe("");
  });
});
