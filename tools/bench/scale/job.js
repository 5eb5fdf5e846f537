// Runs rank.js on hosts in network namespaces. Needs root.
import { execFile } from "node:child_process";
import { setMaxListeners } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createNetwork } from "rankwise-test-utils/netns";
import { defined } from "../../narrow.js";

/** @import { Case, Report, Settings } from "./rank.js" */
/**
 * @typedef {object} Layout
 * @property {number} hosts
 * @property {number} ranksPerHost
 * @property {Parameters<typeof createNetwork>[1]} [link]
 */

const RANK = fileURLToPath(new URL("rank.js", import.meta.url));
const PORT = 29500;

/** @type {(layout: Layout, cases: Case[]) => Promise<Report[]>} */
export async function runOnHosts({ hosts, ranksPerHost, link }, cases) {
  const network = await createNetwork(hosts, link);
  const job = new AbortController();
  const worldSize = hosts * ranksPerHost;
  setMaxListeners(worldSize, job.signal);
  /** @type {Promise<Report>[]} */
  const ranks = Array.from({ length: worldSize }, async (_, rank) => {
    /** @type {Settings} */
    const settings = {
      rank,
      worldSize,
      host: defined(network.hosts[0]).address,
      port: PORT,
      cases,
    };
    const host = defined(network.hosts[Math.floor(rank / ranksPerHost)]);
    const [program, ...args] = host.command([process.execPath, RANK, JSON.stringify(settings)]);
    const limits = /** @type {const} */ ({
      signal: job.signal,
      timeout: 110_000,
      killSignal: "SIGKILL",
    });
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

/**
 * The largest value over all ranks.
 * @type {(reports: Report[], read: (report: Report) => number) => number}
 */
export const most = (reports, read) => Math.max(...reports.map(read));
