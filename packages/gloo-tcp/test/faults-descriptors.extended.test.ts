// However few descriptors a process has to spare, it starts or says that it has too few.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { TcpStore } from "@rankwise/store";
import { folderWith } from "rankwise-test-utils/folder";
import { expect, onTestFinished, test } from "vitest";

const RANK = fileURLToPath(new URL("faults/few-descriptors.js", import.meta.url));

async function runRank(options, env, signal) {
  const args = ["-c", 'ulimit -n 128 && exec "$@"', "sh", process.execPath, RANK];
  const settings = { env: { ...process.env, ...env }, signal, killSignal: "SIGKILL" };
  const { stdout } = await promisify(execFile)("sh", [...args, JSON.stringify(options)], settings);
  return JSON.parse(stdout);
}

async function tcp(isLaunchers) {
  const store = await TcpStore.listen();
  onTestFinished(() => store.close());
  if (!isLaunchers) await store.close();
  const launcher = isLaunchers && { TORCHELASTIC_USE_AGENT_STORE: "True" };
  return { env: { MASTER_ADDR: "127.0.0.1", MASTER_PORT: `${store.port}`, ...launcher } };
}

const file = () => ({ initMethod: pathToFileURL(join(folderWith({}), "store")).href });

test.for([
  ["the launcher's store", () => tcp(true), 1],
  ["its own store", () => tcp(false), 3],
  ["a file", file, 1],
])("with %s", async ([, place, step]) => {
  for (let spare = 0; ; spare += step) {
    const { env, initMethod } = await place();
    const options = { initMethod, worldSize: 2 };
    const over = new AbortController();
    const peer = runRank({ ...options, rank: 1, spare: 128 }, env, over.signal).catch(() => {});
    const failure = await runRank({ ...options, rank: 0, spare }, env).finally(() => over.abort());
    await peer;
    if (!failure) return expect(spare).toBeGreaterThan(3);
    expect(failure).toMatchObject({
      name: "DistError",
      message: expect.stringMatching(/file descriptors to spare.*ulimit -n/),
    });
  }
});
