// The engine under the sanitizers, driven by the C++ scenarios in native/.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";

const SOURCES = join(import.meta.dirname, "native");
const SEED = process.env.SEED ?? "1";
const JOBS = ["calls", "aborts", "mismatches", "lost-peers"];
const BUILDS = [
  {
    sanitizers: "address,undefined",
    // With these two, -O1 takes longer to compile than it saves.
    flags: "-O0 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS",
    scenarios: [...JOBS, "credit", "fuzz-frames", "fuzz-notices", "fuzz-kernels"],
  },
  { sanitizers: "thread", flags: "-O1", scenarios: [...JOBS, "rings"] },
];

const run = promisify(execFile);
const folderOf = (sanitizers) => join(SOURCES, "build", sanitizers.replace(",", "-"));

async function build({ sanitizers, flags }) {
  const folder = folderOf(sanitizers);
  const compile = `-DCMAKE_CXX_FLAGS=-g1 -fsanitize=${sanitizers} ${flags}`;
  await run("cmake", ["-S", SOURCES, "-B", folder, compile, "-DRANKWISE_WERROR=OFF"]);
  await run("cmake", ["--build", folder]);
}

beforeAll(() => Promise.all(BUILDS.map(build)), 600_000);

describe.for(BUILDS)("-fsanitize=$sanitizers", ({ sanitizers, scenarios }) => {
  test.for(scenarios)(`%s, with seed ${SEED}`, async (scenario, { signal }) => {
    const env = {
      ...process.env,
      ASAN_OPTIONS: "detect_stack_use_after_return=1",
      TSAN_OPTIONS: "halt_on_error=1",
    };
    // Older sanitizers cannot start where a newer kernel's random layout puts the program.
    const command = [
      "--addr-no-randomize",
      join(folderOf(sanitizers), "scenarios"),
      scenario,
      SEED,
    ];
    expect((await run("setarch", command, { env, signal })).stderr).toBe("");
  });
});
