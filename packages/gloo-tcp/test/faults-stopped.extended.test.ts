// Time in which the whole job is stopped counts against none of the timeouts that JavaScript keeps.
import { setTimeout as sleep } from "node:timers/promises";
import { startRanks } from "@rankwise/core/testing";
import { test } from "vitest";
import { allSay } from "./faults/start.ts";

const timeoutMs = 4000;

test.concurrent.for([
  ["rendezvous", undefined],
  ["storeWait", undefined],
  ["shrink", 2],
  ["grow", 2],
])(
  "%s goes on after a stop that outlasts its timeout",
  async ([name, size], { expect, onTestFinished }) => {
    const module = new URL("faults/stopped-ranks.js", import.meta.url);
    const job = await startRanks(module, { name, size: 2, args: { timeoutMs } });
    onTestFinished(() => job.stop());
    const [waiting, late] = job.ranks;
    await allSay(job.ranks, "ready");
    waiting.tell("go");
    await waiting.heard("waiting");
    // By then its timers have been set.
    await sleep(200);
    for (const rank of job.ranks) rank.kill("SIGSTOP");
    await sleep(timeoutMs + 500);
    for (const rank of job.ranks) rank.kill("SIGCONT");
    await sleep(200);
    late.tell("continued");
    expect(await job.results()).toEqual([size, size]);
  },
);
