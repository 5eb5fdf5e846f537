// `npm run bench`: measures Rankwise, alone or beside its peers. `--help` lists the flags.
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, release, type } from "node:os";
import { join } from "node:path";
import { spawn } from "@rankwise/launcher";
import { USAGE, hasPeers, readPlan } from "./plan.js";
import { plotOf } from "./plot.js";
import { measureSession } from "./session.js";
import { tableOf } from "./table.js";
import { judge, verdictTable } from "./targets.js";

async function runProbes() {
  const module = new URL("rankwise/probes.js", import.meta.url);
  const probe = (...args) => spawn(module, { nprocs: 2, args });
  const busy = await probe("busy");
  const idle = await Promise.all([probe("idle", "allReduce"), probe("idle", "allReduceSync")]);
  const huge = await probe("huge");
  return {
    busyMs: busy.includes(null) ? null : Math.max(...busy),
    idleShare: Math.max(...idle.map(([waiting]) => waiting)),
    extraMiB: Math.max(...huge.map(({ extraMiB }) => extraMiB)),
    overLinear: Math.max(...huge.map(({ overLinear }) => overLinear)),
  };
}

function save(folder, results, lines) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "results.md"), `${lines.join("\n")}\n`);
  writeFileSync(join(folder, "results.json"), `${JSON.stringify(results)}\n`);
  for (const session of results.sessions) {
    const name = `${session.transport}-${session.ranks}${session.rewrite ? "-rewrite" : ""}.svg`;
    writeFileSync(join(folder, name), plotOf(session));
  }
  console.log(`\nThe table, JSON and plots are in ${folder}`);
}

async function run(plan) {
  const lines = [];
  const print = (line) => {
    lines.push(line);
    console.log(line);
  };
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${type()} ${release()}, Node ${process.version}`;
  print(machine);

  const sessions = [];
  for (const session of plan.sessions) {
    const table = tableOf(session);
    print(table.head);
    sessions.push({
      ...session,
      rows: await measureSession(session, (row) => print(table.row(row))),
    });
  }
  const probes = plan.probes ? await runProbes() : undefined;
  const verdicts = judge({ sessions, probes });
  if (verdicts.length > 0) print(verdictTable(verdicts));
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
