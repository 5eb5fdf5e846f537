// `grow()` through a real Redis server, which keeps the keys of one job for the next.
import { spawn } from "node:child_process";
import { TcpStore } from "@rankwise/store";
import { folderWith } from "rankwise-test-utils/folder";
import { outsideProgram } from "rankwise-test-utils/outside";
import { expect, onTestFinished, test } from "vitest";
import { admit, all, startJob } from "./grow/job.ts";

async function startRedis() {
  const placeholder = await TcpStore.listen();
  await placeholder.close();
  const args = ["--bind", "127.0.0.1", "--port", `${placeholder.port}`, "--save", ""];
  const server = spawn(outsideProgram("redis-server"), args, {
    cwd: folderWith({}),
    stdio: "ignore",
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  return `redis://127.0.0.1:${placeholder.port}`;
}

test("a newcomer to a job that has ended is told so, and the next job grows", async () => {
  const initMethod = await startRedis();
  const first = await startJob(2, 1, { initMethod });
  await all(first.members, "close");
  expect(await first.spares[0].join()).toMatchObject({
    message: expect.stringContaining("has ended"),
  });
  const next = await startJob(2, 1, { initMethod });
  await admit(next.members, next.spares[0]);
});
