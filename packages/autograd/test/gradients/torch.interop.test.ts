// The backward rules against PyTorch's, on the collectives where PyTorch's are right.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { runRanks } from "@rankwise/core/testing";
import { TcpStore } from "@rankwise/store";
import { beforeAll, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { assertClose } from "../checks.js";
import { gradientCases, range, sample } from "./cases.js";

const SIZE = 3;
const NAMES = [
  ...["sum", "avg", "min", "max", "product"].map((op) => `allReduce ${op}`),
  "reduce sum",
  "broadcast",
  "allGather",
  "reduceScatter sum",
  "gather",
  "scatter",
  "allToAll",
  "allToAllSingle",
  "allToAllSingle, uneven",
];

async function torchRank(rank, port) {
  const cases = NAMES.map((name) => {
    const { inputs, outputs } = gradientCases(SIZE)[name];
    const [inputShapes, outputShapes] = [inputs(rank), outputs(rank)];
    const values = { inputs: sample(inputShapes, rank, 0), weights: sample(outputShapes, rank, 1) };
    return [name, { inputShapes, outputShapes, ...values }];
  });
  const script = fileURLToPath(new URL("torch_gradients.py", import.meta.url));
  const env = {
    ...process.env,
    RANK: `${rank}`,
    WORLD_SIZE: `${SIZE}`,
    MASTER_ADDR: "127.0.0.1",
    MASTER_PORT: `${port}`,
    TORCHELASTIC_USE_AGENT_STORE: "True",
    GLOO_SOCKET_IFNAME: "lo",
  };
  const { stdout } = await promisify(execFile)(
    outsideProgram("python", "pytorch"),
    [script, JSON.stringify(Object.fromEntries(cases))],
    { env, timeout: 100_000, killSignal: "SIGKILL" },
  );
  return JSON.parse(stdout);
}

let ours, theirs;
beforeAll(async () => {
  const ranks = new URL("ranks.js", import.meta.url);
  ours = await runRanks(ranks, { size: SIZE, name: "derivatives", args: NAMES });
  const store = await TcpStore.listen({ host: "127.0.0.1", port: 0 });
  try {
    theirs = await Promise.all(range(SIZE, (rank) => torchRank(rank, store.port)));
  } finally {
    await store.close();
  }
});

test.each(NAMES)("%s", (name) => {
  for (const rank of range(SIZE)) {
    for (const what of ["value", "first"]) {
      assertClose(
        ours[rank][name][what],
        theirs[rank][name][what],
        1e-12,
        `rank ${rank}'s ${what}`,
      );
    }
  }
});
