// The ways in which the service ends.
import { expect, test } from "vitest";
import { launch, RIGHT_ANSWERS } from "./service.js";

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("%s ends every rank, once the requests in flight are answered", async (name, status) => {
  const service = launch(3);
  const { answers } = await service.askAllWhileFrozen(1);
  // The launcher also wakes the frozen worker.
  service.launcher.kill(name);
  expect(await answers).toEqual(RIGHT_ANSWERS);
  const { code, output } = await service.ended;
  expect(code).toBe(status);
  expect(output.match(/\] stopped\n/g)).toHaveLength(3);
  expect(output).not.toMatch(/error/i);
});

test("a worker that is lost while the service stops costs no request", async () => {
  const service = launch(3);
  const { answers } = await service.askAllWhileFrozen(1);
  await service.signal(0, "SIGTERM");
  await service.printed(/stopping\n/);
  await service.signal(1, "SIGKILL");
  expect(await answers).toEqual(RIGHT_ANSWERS);
  expect(await service.ended).toMatchObject({ code: 0 });
});

test("the workers fail when rank 0 is lost", async () => {
  const service = launch(3);
  expect(await service.askAll()).toEqual(RIGHT_ANSWERS);
  await service.signal(0, "SIGKILL");
  const { code, output } = await service.ended;
  expect(code).not.toBe(0);
  expect(output).toMatch(/rank 0 \(.*\) was killed or crashed/);
});

test("a port that is taken, or is no port, fails the job", async () => {
  const taken = await launch(1).printed(/listening on \S+:(\d+)\n/);
  for (const [port, cause] of [
    [taken, "EADDRINUSE"],
    ["http", "--port must be"],
  ]) {
    expect(await launch(2, port).ended).toEqual({
      code: 1,
      output: expect.stringContaining(cause),
    });
  }
});
