// PyTorch's own tests of a backend.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { installed, path } from "./job.js";

const { python, env } = installed;
const run = (...args) =>
  promisify(execFile)(python, args, {
    env: { ...process.env, ...env, OMP_NUM_THREADS: "1" },
    maxBuffer: Infinity,
  });

test("distributed_test passes, but for one test that no plug-in can", async () => {
  const { stdout } = await run(path("distributed_suite.py"));
  const outcomes = Object.entries(JSON.parse(stdout));
  const [passed, failed, skipped] = ["passed", "failed", "skipped"].map((wanted) =>
    Object.fromEntries(
      outcomes.flatMap(([name, [kind, why]]) => (kind === wanted ? [[name, why]] : [])),
    ),
  );
  const count = (tests) => Object.keys(tests).length;
  console.log(
    `distributed_test: ${count(passed)} passed, ${count(failed)} failed, ${count(skipped)} skipped:`,
    skipped,
  );
  expect(failed).toEqual({
    test_ddp_logging_data_cpu: expect.stringContaining("'custom' != 'rankwise'"),
  });
  expect(count(passed)).toBeGreaterThanOrEqual(114);
}, 600_000);

test("that one wants a group's name, which is 'custom' for Gloo as a plug-in too", async () => {
  const program = `
import torch.distributed as dist
dist.Backend.register_backend("plugged", dist.ProcessGroupGloo, devices=["cpu"])
dist.init_process_group("plugged", store=dist.HashStore(), rank=0, world_size=1)
print(dist.group.WORLD.name())`;
  expect((await run("-c", program)).stdout).toMatch(/^custom$/m);
});
