// `npm run bench`: measures Rankwise, alone or beside its peers. `--help` lists the flags.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeMachine } from "./machine.js";
import { recordTable } from "./markdown.js";
import { USAGE, hasPeers, readPlan } from "./plan.js";
import { plotOf } from "./plot.js";
import { judgeProbes, runProbes } from "./probes.js";
import { measureSession } from "./session.js";
import { timesTable, waysTable } from "./table.js";
import { judgeSessions } from "./verdicts.js";

/** @import { Plan, Session } from "./plan.js" */
/** @import { Row } from "./session.js" */

/**
 * @param {string} folder
 * @param {{ sessions: (Session & { rows: Row[] })[] }} results
 * @param {string[]} lines
 */
function save(folder, results, lines) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "results.md"), `${lines.join("\n")}\n`);
  writeFileSync(join(folder, "results.json"), `${JSON.stringify(results)}\n`);
  for (const session of results.sessions.filter(hasPeers)) {
    const conditions = ["rewrite", "crowded"].filter((name) => session[name]);
    const name = [session.transport, session.ranks, ...conditions].join("-");
    writeFileSync(join(folder, `${name}.svg`), plotOf(session));
  }
  console.log(`\nThe table, JSON and plots are in ${folder}`);
}

/**
 * @param {Plan} plan
 * @returns {Promise<void>}
 */
async function run(plan) {
  const lines = [];
  const print = (line) => {
    lines.push(line);
    console.log(line);
  };
  const machine = describeMachine();
  print(machine);

  const sessions = [];
  for (const session of plan.sessions) {
    const times = timesTable(session);
    print(times.head);
    const rows = await measureSession(session, (row) => print(times.row(row)));
    const ways = waysTable(session, rows);
    if (ways) print(ways);
    sessions.push({ ...session, rows });
  }
  const probes = plan.probes ? await runProbes() : undefined;
  const verdicts = [...judgeSessions(sessions), ...(probes ? judgeProbes(probes) : [])];
  if (verdicts.length > 0) print(`\n## Targets\n\n${recordTable(verdicts)}`);
  if (sessions.some(hasPeers)) save(plan.out, { machine, sessions, probes, verdicts }, lines);
}

try {
  const plan = readPlan(process.argv.slice(2));
  if (plan.help) console.log(USAGE);
  else await run(plan);
} catch (error) {
  console.error(`bench: ${error.message}`);
  process.exitCode = 1;
}
