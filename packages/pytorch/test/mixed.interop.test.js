// Jobs of Node and PyTorch ranks. "npn" is a job with a PyTorch rank between two Node ranks.
import { folderWith } from "rankwise-test-utils/folder";
import { createNetwork } from "rankwise-test-utils/netns";
import { outsideProgram } from "rankwise-test-utils/outside";
import { freePort } from "rankwise-test-utils/ports";
import { ucxEnvironment } from "rankwise-test-utils/ucx";
import { describe, expect, onTestFinished, test } from "vitest";
import { LAUNCHER, PROGRAMS, run, runRanks } from "./job.js";

const RESULTS = [0, 1, 2].map((rank) => ({
  rank,
  allReduce: [10, 11],
  reduce: rank === 0 ? [0, 1] : [20, 21],
  broadcast: [2],
  allGather: [0, 10, 20],
  allGatherSingle: [0, 10, 20],
  gather: rank === 1 ? [0, 10, 20] : [],
  scatter: [50 + 10 * rank],
  reduceScatter: [30 * rank],
  reduceScatterSingle: [30 + 3 * rank],
  allToAll: [0, 10, 20].map((value) => value + 10 * rank),
  allToAllSingle: [[], [0, 10, 20], [1, 2, 11, 12, 21, 22]][rank],
  batchSendRecv: [0, 1].map((value) => value + 10 * ((rank + 2) % 3)),
  barrier: [],
  bfloat16: [0x4040],
  large: [30, 30 + 3 * (2 ** 20 - 1)],
  groups: [
    [0, 10],
    [0, 10],
    [20, 0],
  ].filter((values) => values.includes(10 * rank)),
}));

function expectResults(processes) {
  for (const { status, stderr } of processes) expect(status, stderr).toBe(0);
  const reports = processes.flatMap((each) => each.reports);
  expect(reports.toSorted((a, b) => a.rank - b.rank)).toEqual(RESULTS);
}

async function hostsOf(indices) {
  const network = await createNetwork(Math.max(...indices) + 1);
  onTestFinished(network.close);
  return indices.map((index) => network.hosts[index]);
}

describe("every call gives the right result", () => {
  test.each(["pnn", "npn"])("%s, by plain variables", async (languages) => {
    expectResults(await runRanks(languages, "calls"));
  });

  test.each(["pnp", "npn"])("%s, on two hosts, with a token", async (languages) => {
    const env = { RANKWISE_TOKEN: "é secret", RANKWISE_STORE_AUTH: "0" };
    expectResults(await runRanks(languages, "calls", { hosts: await hostsOf([0, 1, 1]), env }));
  });

  test("over UCX", async () => {
    const env = { ...ucxEnvironment(), RANKWISE_TRANSPORT: "ucx" };
    const hosts = await hostsOf([0, 1, 2]);
    expectResults(await runRanks("npn", "calls", { hosts, env }));
  });

  test("through a file", async () => {
    const env = { INIT_METHOD: `file://${folderWith({})}/store` };
    expectResults(await runRanks("npn", "calls", { env }));
  });

  test("under --multi-program", async () => {
    const programs = [PROGRAMS.p[1], "calls", ":", "--nproc-per-node", "2", PROGRAMS.n[1], "calls"];
    expectResults([await run([...LAUNCHER, "--multi-program", ...programs])]);
  });

  test("under a launcher for each language's host", async () => {
    const hosts = await hostsOf([0, 1]);
    const flags = [
      "--nnodes=2",
      `--master-addr=${hosts[0].address}`,
      `--master-port=${await freePort()}`,
    ];
    const nodes = [
      ["--node-rank=0", "--nproc-per-node=2", PROGRAMS.n[1]],
      ["--node-rank=1", PROGRAMS.p[1]],
    ].map((own, index) => hosts[index].command([...LAUNCHER, ...flags, ...own, "calls"]));
    expectResults(await Promise.all(nodes.map((node) => run(node, { RANKWISE_TOKEN: "secret" }))));
  });

  test("PyTorch alone, under torchrun", async () => {
    const torchrun = [
      outsideProgram("torchrun", "pytorch"),
      "--standalone",
      "--local-addr=127.0.0.1",
    ];
    expectResults([await run([...torchrun, "--nproc-per-node=3", PROGRAMS.p[1], "calls"])]);
  });
});

describe.each(["pnnp", "npn"])("%s: every rank has the same verdict", (languages) => {
  const last = languages.length - 1;

  test.each([
    ["mismatch", "MISMATCH", /ranks 0, 1(, 2)? +allReduce\(8 float32, op sum, label "loss"\)/],
    ["timeout", "TIMEOUT", /It is held up by rank [23]:/],
    ["kill", "PEER_LOST", /rank [23] \(host .*, pid \d+\)/],
  ])("on a %s", async (scenario, code, message) => {
    const processes = await runRanks(languages, scenario);
    if (scenario === "kill") expect(processes.pop().status).toBe("SIGKILL");
    for (const [rank, { reports, stderr }] of processes.entries()) {
      expect(reports, stderr).toEqual([
        { rank, code: `ERR_DIST_${code}`, ranks: [last], message: expect.stringMatching(message) },
      ]);
    }
  });
});

test("objects are refused across languages, and both sides are told why", async () => {
  const [node, python] = (await runRanks("np", "objects")).map(({ reports }) => reports[0]);
  const message = expect.stringContaining(
    "objects cannot cross languages, and rank 1 runs PyTorch",
  );
  const refusal = { code: "ERR_DIST_UNSUPPORTED", message };
  expect(node).toMatchObject({ ...refusal, direct: [refusal, refusal] });
  expect(python).toMatchObject({ code: "ERR_DIST_MISMATCH", message });
});

test("a Node rank hears why a PyTorch rank cannot use UCX", async () => {
  const place = { MASTER_ADDR: "127.0.0.1", MASTER_PORT: `${await freePort()}`, WORLD_SIZE: "2" };
  const env = { ...place, ...ucxEnvironment(), RANKWISE_TRANSPORT: "ucx" };
  const processes = await Promise.all([
    run([...PROGRAMS.n, "calls"], { ...env, RANK: "0" }),
    run([...PROGRAMS.p, "calls"], { ...env, RANK: "1", RANKWISE_UCX_LIBRARY: "/no/libucp.so" }),
  ]);
  for (const { stderr } of processes)
    expect(stderr).toMatch(/rank 1 .* cannot use it: \/no\/libucp.so/);
});

test.each(["pn", "np"])("%s: ranks of different wire versions say so", async (languages) => {
  const place = { MASTER_ADDR: "127.0.0.1", MASTER_PORT: `${await freePort()}`, WORLD_SIZE: "2" };
  // That variable changes the wire version.
  const processes = languages.split("").map((language, rank) =>
    run([...PROGRAMS[language], "calls"], {
      ...place,
      RANK: `${rank}`,
      RANKWISE_TEST_SMALL_SIZES: rank ? "1" : undefined,
    }),
  );
  for (const { stderr } of await Promise.all(processes)) {
    expect(stderr).toContain("the ranks differ in gloo-tcp's wire protocol");
  }
});
