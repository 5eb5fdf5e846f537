// What calls cost between hosts and in large groups, measured in network namespaces.
//
//   node tools/bench/scale.js [delay] [rate] [counts]      (Linux, as root)
import { defined } from "../narrow.js";
import { KiB, MiB } from "./cases.js";
import { most, runOnHosts } from "./scale/job.js";
import { figure } from "./statistics.js";

/** @import { Case } from "./scale/rank.js" */

const DELAY_MS = 20;
const MEGABITS = 400;
const RATE_LAYOUTS = [
  { hosts: 2, ranksPerHost: 1 },
  { hosts: 2, ranksPerHost: 4 },
  { hosts: 4, ranksPerHost: 1 },
  { hosts: 4, ranksPerHost: 2 },
];
/** The share of an Ethernet frame of 1,514 bytes that is TCP's payload. */
const PAYLOAD_SHARE = 1448 / 1514;

/** @type {(...cells: (string | number)[]) => void} */
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
/** @type {(title: string, ...names: string[]) => void} */
function head(title, ...names) {
  console.log(`\n${title}\n`);
  row(...names);
  row(...names.map(() => "--:"));
}

/** @type {Record<string, () => Promise<void>>} */
const SECTIONS = {
  async delay() {
    head(`An 8-byte allReduce, hosts ${DELAY_MS} ms apart`, "hosts", "ms", "one-way delays");
    for (const hosts of [2, 4, 8, 16, 32]) {
      const layout = { hosts, ranksPerHost: 1, link: { delayMs: DELAY_MS } };
      const reports = await runOnHosts(layout, [{ op: "allReduce", bytes: 8, timedCalls: 40 }]);
      const ms = most(reports, ({ results }) => defined(results[0]).ms);
      row(hosts, figure(ms), figure(ms / DELAY_MS));
    }
  },

  async rate() {
    const bytes = 32 * MiB;
    const title = `A 32 MiB allReduce, each host limited to ${MEGABITS} Mbit/s`;
    head(title, "hosts × ranks", "ms", "of the link's bound", "bytes sent ÷ the least possible");
    for (const { hosts, ranksPerHost } of RATE_LAYOUTS) {
      const layout = { hosts, ranksPerHost, link: { megabits: MEGABITS } };
      const reports = await runOnHosts(layout, [{ op: "allReduce", bytes, timedCalls: 3 }]);
      const least = (2 * bytes * (hosts - 1)) / hosts;
      const boundMs = (8 * least) / PAYLOAD_SHARE / (1000 * MEGABITS);
      const ms = most(reports, ({ results }) => defined(results[0]).ms);
      const sent = most(reports, ({ results }) => defined(results[0]).hostBytes);
      row(
        `${hosts} × ${ranksPerHost}`,
        figure(ms),
        `${figure((100 * boundMs) / ms)}%`,
        figure(sent / least),
      );
    }
  },

  async counts() {
    /** @type {Case[]} */
    const cases = [8, MiB].map((bytes) => ({ op: "allReduce", bytes }));
    const calls = ["messages at 8 B", "messages at 1 MiB"];
    const store = ["store requests", "store KiB"];
    head("The busiest rank, 8 to a host", "ranks", ...calls, "peers", "shared MiB", ...store);
    for (const hosts of [1, 2, 4, 8]) {
      const reports = await runOnHosts({ hosts, ranksPerHost: 8 }, cases);
      const followers = reports.slice(1);
      row(
        reports.length,
        ...cases.map((_, index) =>
          most(reports, ({ results }) => defined(results[index]).messages),
        ),
        most(reports, ({ peers }) => peers),
        figure(most(reports, ({ sharedBytes }) => sharedBytes) / MiB),
        `${most(followers, ({ store }) => store.requests)} (rank 0: ${defined(reports[0]).store.requests})`,
        figure(most(followers, ({ store }) => store.bytes) / KiB),
      );
    }
  },
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = wanted.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) throw new Error(`"${unknown}" is not one of ${Object.keys(SECTIONS).join(", ")}`);
for (const name of wanted) await defined(SECTIONS[name])();
