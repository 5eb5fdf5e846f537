// A Slurm cluster of one node that lasts as long as the current test. Needs root.
//
// Its daemons ask for no credentials, so they run on a host from netns.js, which nothing else reaches.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { folderWith } from "./folder.js";
import { createNetwork } from "./netns.js";
import { outsideProgram } from "./outside/index.js";

/** @import { CommandLine } from "./netns.js" */

/**
 * @typedef {object} Slurm
 * @property {(command: readonly string[]) => CommandLine} command Gives the command line that runs
 *   one of Slurm's clients against this cluster.
 * @property {(flags: readonly string[], command: readonly string[]) => Promise<string>} batch Runs
 *   `command` as a batch script, with these flags of sbatch's, and gives all that it printed.
 */

/** @type {(folder: string, node: string) => string} */
const configuration = (folder, node) => `
ClusterName=test
SlurmctldHost=${node}(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation=${folder}
SlurmdSpoolDir=${folder}
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=${node} NodeAddr=127.0.0.1 CPUs=16
PartitionName=all Nodes=ALL Default=YES
`;

// `sbatch --wait` pauses for many seconds between polls, so the output's name marks the end instead.
const BATCH_SCRIPT = `#!/bin/sh
output=$1
shift
"$@" > "$output.part" 2>&1
mv "$output.part" "$output"
`;

/** @returns {Promise<Slurm>} */
export async function startSlurm() {
  const network = await createNetwork(1);
  onTestFinished(network.close);
  const host = /** @type {(typeof network.hosts)[number]} */ (network.hosts[0]);
  const folder = folderWith({ script: BATCH_SCRIPT });
  const file = join(folder, "slurm.conf");
  writeFileSync(file, configuration(folder, host.name));

  /** @type {Slurm["command"]} */
  const command = (words) => host.command(["env", `SLURM_CONF=${file}`, ...words]);
  /** @type {(words: readonly string[]) => import("node:child_process").ChildProcess} */
  function start(words) {
    const [program, ...args] = command(words);
    return spawn(program, args, { stdio: ["pipe", "ignore", "ignore"] });
  }

  // The daemons and their jobs share a PID namespace, which ends when this process's pipe does.
  const daemons = start([
    ..."unshare --pid --fork --mount-proc sh -c".split(" "),
    '"$0" -D & "$1" -D & exec cat',
    ...["slurmctld", "slurmd"].map((name) => outsideProgram(name)),
  ]);
  onTestFinished(async () => {
    daemons.stdin?.end();
    if (daemons.exitCode === null) await once(daemons, "exit");
  });

  let batches = 0;
  return {
    command,
    async batch(flags, words) {
      const output = join(folder, `output${batches++}`);
      start(["sbatch", "--output=/dev/null", ...flags, join(folder, "script"), output, ...words]);
      return vi.waitFor(() => readFileSync(output, "utf8"), { timeout: 60_000 });
    },
  };
}
