// Starts an elastic job of processes that take commands, with spare ones to join it.
import { startRanks } from "@rankwise/core/testing";
import { TcpStore } from "@rankwise/store";
import { expect, onTestFinished, vi } from "vitest";

export const WAIT = { timeoutMs: 60_000 };

export const all = (processes, command, argument) =>
  Promise.all(processes.map((each) => each.run(command, argument)));

export async function startJob(size, spare, { env, initMethod, init = { elastic: true } } = {}) {
  const store = await TcpStore.listen();
  const job = await startRanks(new URL("ranks.js", import.meta.url), {
    size: size + spare,
    env: { MASTER_PORT: `${store.port}`, ...env },
  });
  onTestFinished(() => job.stop().then(() => store.close()));
  const processes = job.ranks.map((rank, id) => {
    let turn = 0;
    const send = (...command) => rank.tell(`command ${turn++}`, command);
    const run = (...command) => (send(...command), rank.heard(`result ${turn - 1}`));
    const join = (options) => run("init", { join: true, initMethod, ...options });
    return Object.assign(rank, { id, send, run, join });
  });
  const members = processes.slice(0, size);
  await all(members, "init", { ...init, initMethod, worldSize: size });

  /** Resolves once the newcomer's request is in the store. */
  const listed = ({ pid }) =>
    vi.waitFor(async () => {
      expect(String(await store.get("rankwise/grow/requests"))).toContain(`"pid":${pid},`);
    }, WAIT.timeoutMs);

  /** Calls `grow()` until one call has answered the requests, and gives that call's results. */
  async function growOneRound(group = members) {
    const rounds = () => store.add("rankwise/grow/rounds", 0);
    for (const before = await rounds(); ;) {
      const results = await all(group, "grow");
      if ((await rounds()) > before) return results;
    }
  }
  return { store, members, spares: processes.slice(size), listed, growOneRound };
}

/** Calls `grow()`, which must take nobody, until `event`. On a busy machine a newcomer may miss a round. */
export async function growInVainUntil(members, event) {
  let isOver = false;
  const over = event.finally(() => (isOver = true));
  for (;;) {
    expect(await all(members, "grow")).toEqual(members.map(() => null));
    if (isOver) return over;
  }
}

export async function expectGroup(processes) {
  const ids = processes.map(({ id }) => id);
  expect(await all(processes, "members")).toEqual(processes.map(() => ids));
}

export async function admit(members, newcomer, options) {
  const [own] = await Promise.all([newcomer.join(options), all(members, "grow", WAIT)]);
  expect(own).toMatchObject({ rank: members.length, joinedRanks: [members.length] });
  await expectGroup([...members, newcomer]);
}

export async function expectCleanExit(processes) {
  for (const each of processes) each.send("return");
  for (const each of processes) expect(await each.outcome).toMatchObject({ exitCode: 0 });
}
