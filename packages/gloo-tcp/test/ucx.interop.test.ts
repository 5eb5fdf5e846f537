// The UCX transport, on real UCX over loopback. `npm run test:verbs` tries it on RDMA.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FAILURE_CASES, runFailureConformance, runRanks, startRanks } from "@rankwise/core/testing";
import { glooTcpInfo } from "@rankwise/gloo-tcp";
import { folderWith } from "rankwise-test-utils/folder";
import { ucxEnvironment, ucxPrefix } from "rankwise-test-utils/ucx";
import { describe, expect, test } from "vitest";
import { checkBoundaries, checkConformance } from "./conformance/checks.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

Object.assign(process.env, ucxEnvironment("lo"));

const RANKS = new URL("ucx/ranks.js", import.meta.url);
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const job = (name, env = () => ({}), args = {}) => ({
  name,
  size: 2,
  args,
  env: (rank) => ({ RANKWISE_TRANSPORT: "ucx", ...env(rank) }),
});

test("our declarations agree with UCX's headers", () => {
  const flags = [
    "-std=c++20",
    "-fsyntax-only",
    `-I${path("../native")}`,
    `-I${ucxPrefix()}/include`,
  ];
  expect(() => execFileSync("c++", [...flags, path("ucx/abi-check.cc")])).not.toThrow();
});

test("glooTcpInfo() lists its devices", () => {
  const version = expect.stringMatching(/^1\.\d+\.\d+$/);
  expect(glooTcpInfo().ucx).toEqual({ available: true, version, devices: ["tcp/lo"] });
});

test("conformance of 3 ranks", async () => {
  const results = await checkConformance({ size: 3, transports: ["ucx"] });
  expect(results.map(({ ucx }) => ucx.transport)).toEqual(["UCX", "UCX", "UCX"]);
});

test("sizes around each boundary", () =>
  checkBoundaries({ size: 3, transports: ["ucx"] }, 60, SMALL_SIZES));

test.concurrent.for([true, false])(
  "every failure gets its verdict; freezes: %s",
  async (freezes) => {
    const only = (name) => name.includes("freeze") === freezes;
    const backend = new URL("conformance/backend.js", import.meta.url);
    const results = await runFailureConformance(backend, { args: { transport: "ucx" }, only });
    expect(results).toEqual(FAILURE_CASES.filter(only).map((name) => ({ name, faults: [] })));
  },
);

test("ranks of one host keep to shared memory", async () => {
  const env = (rank) => ({ RANKWISE_HOST_ID: "aab"[rank] });
  const results = await runRanks(RANKS, { ...job("sums", env), size: 3 });
  expect(results).toEqual(
    ["shared memory and UCX", "shared memory and UCX", "UCX"].map((transport) => ({
      transport,
      sum: 3,
    })),
  );
});

test("a WebAssembly trap still throws, SIGHUP still ends a rank, and children see no setting of ours", async () => {
  // Debian's UCX takes the signals by default, and conda-forge's when it is told to.
  const user = { UCX_HANDLE_ERRORS: "bt", UCX_ERROR_SIGNALS: "SEGV" };
  const { ranks } = await startRanks(
    RANKS,
    job("livesBesideUcx", () => user),
  );
  const { inherited, ...seen } = await ranks[0].heard("seen");
  expect(seen).toEqual({ transport: "UCX", trap: "RuntimeError" });
  expect(inherited.toSorted()).toEqual([
    "UCX_ERROR_SIGNALS=SEGV",
    "UCX_HANDLE_ERRORS=bt",
    "UCX_NET_DEVICES=lo",
    "UCX_TLS=tcp,self",
  ]);
  const signals = await Promise.all(ranks.map(async ({ outcome }) => (await outcome).signal));
  expect(signals).toContain("SIGHUP");
});

test("sends end while the receiver computes, and arrive while the sender does", async () => {
  const gate = join(folderWith({}), "gate");
  const env = () => ({ UCX_RNDV_THRESH: "1k" });
  expect(await runRanks(RANKS, job("takeTurns", env, { gate }))).toEqual([true, true]);
});

test("a rank that exits amid a call keeps its status, and UCX prints nothing", async () => {
  const { ranks } = await startRanks(RANKS, job("exitsMidCall"));
  const [leaver, other] = await Promise.all(ranks.map(({ outcome }) => outcome));
  expect(leaver).toMatchObject({ exitCode: 7, stdout: "", stderr: "" });
  expect(other).toMatchObject({ value: { code: "ERR_DIST_PEER_LOST", ranks: [0] }, stdout: "" });
});

test("two ranks with no device in common name their link, and UCX", async () => {
  const env = (rank) => ({ UCX_TCP_AF_PRIO: ["inet", "inet6"][rank] });
  const message = expect.stringMatching(
    /link between rank 0 .* and rank 1 .* cannot carry data \(UCX has no route: .*UCX_NET_DEVICES/,
  );
  expect(await runRanks(RANKS, job("failsToConnect", env))).toMatchObject([
    { message },
    { message },
  ]);
});

describe.concurrent("every rank says why it cannot start", () => {
  test.for([
    [
      { RANKWISE_UCX_LIBRARY: "/no/libucp.so.0" },
      /rank 1 .* cannot use it: \/no\/libucp.so.0: .*No such file.* Install UCX/,
    ],
    [{ RANKWISE_UCX_LIBRARY: "libm.so.6" }, /libm.so.6 is not UCX 1.13 or later: it has no ucs_/],
    [
      { UCX_TLS: "rc", UCX_NET_DEVICES: "mlx5_9:1" },
      /rank 1 .* cannot use it: .*mlx5_9:1.* not available/,
    ],
    [{ UCX_TLS: "sm" }, /rank 1 .* cannot use it: it has no network device/],
    [
      { RANKWISE_TRANSPORT: " TCP\n" },
      /differ in gloo-tcp's transport: rank 0 .* uses ucx, and rank 1 .* uses tcp/,
    ],
  ])("%j on one", async ([variables, reason], { expect }) => {
    const env = (rank) => (rank === 1 ? variables : {});
    const failure = { message: expect.stringMatching(reason), ranks: expect.arrayContaining([1]) };
    expect(await runRanks(RANKS, job("failsToConnect", env))).toMatchObject([failure, failure]);
  });
});
