// Starts ranks for the rendezvous tests, as processes or within this one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { rendezvous } from "../../lib/rendezvous/index.js";

const RANK = fileURLToPath(new URL("rank.js", import.meta.url));

/** Starts a process that waits for `run()`. `wrapper` is a command to start it under. */
export async function prepare({ env = {}, wrapper = [], ...plan }: any) {
  const [program, ...args] = [...wrapper, process.execPath, RANK, JSON.stringify(plan)];
  const child = spawn(program, args, {
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", "inherit", "pipe", "ipc"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const result: any = { pid: child.pid, stderr: "" };
  child.stderr!.on("data", (text) => (result.stderr += text));
  const ended = Promise.all([once(child, "exit"), once(child.stderr!, "end")]);
  await Promise.race([once(child, "message"), ended.then(() => expect.fail(result.stderr))]);
  child.on("message", (outcome) => Object.assign(result, outcome));
  return {
    child,
    async run() {
      child.send("go");
      await ended;
      return result;
    },
  };
}

export const prepareAll = (plans: object[]) => Promise.all(plans.map(prepare));

export const runJob = async (plans: object[]) =>
  Promise.all((await prepareAll(plans)).map((rank) => rank.run()));

export const range = (size: number) => Array.from({ length: size }, (_, rank) => rank);

/** The plans of `worldSize` ranks that differ only in their rank. */
export const ranksOf = (worldSize: number, plan: object) =>
  range(worldSize).map((rank) => ({ rank, worldSize, ...plan }));

/** Checks that the processes, given by rank, formed one group in each round. */
export function expectGroups(results: any[], rounds = 1) {
  expect(results.map(({ error }) => error)).toEqual(results.map(() => undefined));
  for (const round of range(rounds)) {
    for (const [rank, result] of results.entries()) {
      expect(result.rounds[round]).toMatchObject({
        rank,
        size: results.length,
        members: results.map(({ pid }) => ({ pid })),
        secret: results[0].rounds[round].secret,
        values: results.map((_, from) => `${round}:${from}`),
        note: "kept",
      });
    }
  }
  expect(new Set(results[0].rounds.map(({ secret }) => secret)).size).toBe(rounds);
}

export function expectFailure(errors: any[], ranks: number[], ...phrases: string[]) {
  for (const error of errors) {
    expect(error).toMatchObject({ code: "ERR_DIST_RENDEZVOUS", ranks });
    for (const phrase of phrases) expect(error.message).toContain(phrase);
  }
}

export const meet = (options: object) =>
  rendezvous({ timeoutMs: 60_000, backends: ["cpu"], ...options });

export const errorOf = (promise: Promise<unknown>) =>
  promise.then(
    () => expect.fail("it should have rejected"),
    (error) => error,
  );

export function temporaryPath(name: string) {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-rendezvous-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, name);
}
