// Real signals to ranks that block on the doubles.
import { describe, expect, onTestFinished, test } from "vitest";
import { run, start } from "./run.js";

const gaveWayTo = (signal) => ({
  code: "ERR_DIST_ABORTED",
  ranks: [0],
  message: expect.stringContaining(`got ${signal} during a blocking call`),
});

describe.each(["nccl", "glooTcp, nccl", "nccl, glooTcp"])("with [%s]", (list) => {
  const backends = list.split(", ");

  test("a blocked call gives way to the program's listener, and fails its group alone", async () => {
    const signals = { device: "SIGINT", waitSync: "SIGTERM", host: "SIGINT" };
    const sent = Object.values(signals);
    const afterwards = { sum: [2], listenersLeft: 0 };
    expect(await run("signals", { size: 2, name: "giveWay", args: { backends, signals } })).toEqual(
      [
        {
          results: sent.map((signal) => ({ ...gaveWayTo(signal), handled: signal })),
          ...afterwards,
        },
        { results: sent.map(gaveWayTo), ...afterwards },
      ],
    );
  });

  test("a signal ends a blocked process that has no listener any more", async () => {
    const job = await start("signals", {
      size: 2,
      name: "blockWithoutListener",
      args: { backends },
    });
    onTestFinished(() => job.stop());
    await job.ranks[0].heard("blocking");
    job.ranks[0].kill("SIGTERM");
    expect((await job.ranks[0].outcome).signal).toBe("SIGTERM");
  });
});

test("signals are still seen after the backend that came first has closed", async () => {
  expect(await run("signals", { size: 2, name: "outliveTheCounter" })).toEqual([
    { ...gaveWayTo("SIGINT"), handled: "SIGINT" },
    gaveWayTo("SIGINT"),
  ]);
});
