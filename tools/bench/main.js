// `npm run bench`: measures Rankwise, alone or beside its peers. `--help` lists the flags.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../narrow.js";
import { describeMachine } from "./machine.js";
import { recordTable } from "./markdown.js";
import { USAGE, hasPeers, isOfScan, readPlan } from "./plan.js";
import { plotOf } from "./plot.js";
import { checkProbes, runProbes } from "./probes.js";
import { measureScenario } from "./scenario.js";
import { timesTable, waysTable } from "./table.js";
import { checkTargets } from "./target-results.js";

/** @import { Plan } from "./plan.js" */
/** @import { Probes } from "./probes.js" */
/** @import { MeasuredScenario } from "./scenario.js" */
/** @import { TargetResult } from "./status.js" */
/**
 * @typedef {object} Results
 * @property {string} machine
 * @property {MeasuredScenario[]} scenarios
 * @property {Probes | undefined} probes
 * @property {TargetResult[]} targets
 */

/**
 * @param {string} folder
 * @param {Results} results
 * @param {string[]} lines
 */
function save(folder, results, lines) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "results.md"), `${lines.join("\n")}\n`);
  writeFileSync(join(folder, "results.json"), `${JSON.stringify(results)}\n`);
  for (const scenario of results.scenarios.filter(hasPeers)) {
    const conditions = /** @type {const} */ (["rewrite", "crowded"]).filter(
      (name) => scenario[name],
    );
    const name =
      [scenario.transport, scenario.ranks, ...conditions].join("-") +
      (isOfScan(scenario) ? "-scan" : "");
    writeFileSync(join(folder, `${name}.svg`), plotOf(scenario));
  }
  console.log(`\nThe table, JSON and plots are in ${folder}`);
}

/**
 * @param {Plan} plan
 * @returns {Promise<void>}
 */
async function run(plan) {
  /** @type {string[]} */
  const lines = [];
  /** @type {(line: string) => void} */
  const print = (line) => {
    lines.push(line);
    console.log(line);
  };
  const machine = describeMachine();
  print(machine);

  const scenarios = [];
  for (const scenario of plan.scenarios) {
    const times = timesTable(scenario);
    print(times.head);
    const rows = await measureScenario(scenario, (row) => print(times.row(row)));
    const ways = waysTable(scenario, rows);
    if (ways) print(ways);
    scenarios.push({ ...scenario, rows });
  }
  const probes = plan.probes ? await runProbes() : undefined;
  const targets = [...checkTargets(scenarios), ...(probes ? checkProbes(probes) : [])];
  if (targets.length > 0) print(`\n## Targets\n\n${recordTable(targets)}`);
  if (scenarios.some(hasPeers)) save(plan.out, { machine, scenarios, probes, targets }, lines);
}

try {
  const plan = readPlan(process.argv.slice(2));
  if (plan.help) console.log(USAGE);
  else await run(plan);
} catch (error) {
  console.error(`bench: ${messageOf(error)}`);
  process.exitCode = 1;
}
