// Runs rank.js on hosts in network namespaces. Needs root.
import { execFile } from "node:child_process";
import { setMaxListeners } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createNetwork } from "rankwise-test-utils/netns";

const RANK = fileURLToPath(new URL("rank.js", import.meta.url));
const PORT = 29500;

/** Gives each rank's report. `link` is what `createNetwork` takes. */
export async function runOnHosts({ hosts, ranksPerHost, link }, cases) {
  const network = await createNetwork(hosts, link);
  const job = new AbortController();
  const worldSize = hosts * ranksPerHost;
  setMaxListeners(worldSize, job.signal);
  const ranks = Array.from({ length: worldSize }, async (_, rank) => {
    const settings = { rank, worldSize, host: network.hosts[0].address, port: PORT, cases };
    const host = network.hosts[Math.floor(rank / ranksPerHost)];
    const [program, ...args] = host.command([process.execPath, RANK, JSON.stringify(settings)]);
    const limits = { signal: job.signal, timeout: 110_000, killSignal: "SIGKILL" };
    return JSON.parse((await promisify(execFile)(program, args, limits)).stdout);
  });
  try {
    return await Promise.all(ranks);
  } finally {
    job.abort();
    await Promise.allSettled(ranks);
    await network.close();
  }
}

/** The largest over all ranks. */
export const most = (reports, read) => Math.max(...reports.map(read));
