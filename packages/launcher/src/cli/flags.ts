// The flags of `rankwise run`: all of torchrun's, and our own.
import type { Command } from "./commander.js";
import { DEFAULT_ROLE, DEFAULT_SHUTDOWN_TIMEOUT_MS, type JobConfig } from "../job/config.js";
import { say } from "../output/console.js";
import { addFlags, Flag, TorchrunFlag } from "./flag.js";
import * as values from "./values.js";

/** The flags that each program of a job has for itself. */
export interface ProgramFlags {
  nprocPerNode: number;
  role: string;
  python: boolean;
  node: boolean;
  module?: boolean;
  runPath?: boolean;
}

export interface RunFlags extends ProgramFlags {
  multiProgram?: boolean;
  virtualLocalRank?: boolean;
  nnodes?: ReturnType<typeof values.nodeRange>;
  nodeRank?: number;
  masterAddr?: string;
  masterPort?: number;
  standalone?: boolean;
  rdzvBackend?: string;
  rdzvEndpoint?: ReturnType<typeof values.endpoint> | "";
  rdzvId?: string;
  rdzvConf?: ReturnType<typeof values.rendezvousSettings>;
  localAddr?: string;
  maxRestarts: number;
  onFailure: JobConfig["onFailure"];
  shutdownTimeout?: number;
  signalsToHandle?: NodeJS.Signals[] | "";
  ignoreHangup?: boolean;
  logDir?: string;
  redirects?: ReturnType<typeof values.streams>;
  tee?: ReturnType<typeof values.streams>;
  localRanksFilter?: number[] | "";
  logLinePrefixTemplate?: string;
  trace?: string;
  inspectRank?: number;
  inspectPort: number;
}

/** torchrun's flags that a job runs just as well without, each with the reason or what to do instead. */
const IGNORED: Record<string, string> = {
  "--monitor-interval": "a worker's exit is noticed at once",
  "--start-method": "workers are always new processes",
  "--logs-specs": "use --log-dir, --redirects and --tee",
  "--event-log-handler": "the launcher reports on stderr",
  "--duplicate-stdout-filters": "use --tee and filter the files",
  "--duplicate-stderr-filters": "use --tee and filter the files",
  "--numa-binding": "start each worker through numactl",
};

const programFlags = (): Flag[] => [
  new TorchrunFlag(
    "--nproc-per-node <n>",
    "workers here: N, auto, cpu or gpu",
    values.workerCount,
  ).default(1),
  new TorchrunFlag("--role <name>", "the workers' ROLE_NAME").default(DEFAULT_ROLE),
  new Flag("--no-node", "run the script as a program, whatever its extension"),
  new TorchrunFlag("--no-python", "the same, as torchrun spells it"),
  new TorchrunFlag("-m, --module", "run the script as a Python module, as python -m does"),
  new TorchrunFlag("--run-path", "run the script with Python, whatever its extension"),
];

const jobFlags = (): Record<string, Flag[]> => ({
  "Workers:": [
    new Flag("--multi-program", 'a lone ":" starts another program, which takes the flags above'),
    new TorchrunFlag("--virtual-local-rank", "show each worker only its own GPU, as LOCAL_RANK 0"),
    new Flag("--inspect-rank <rank>", "pause this rank until a debugger attaches").argParser(
      values.count,
    ),
    new Flag("--inspect-port <port>", "where it listens for one")
      .argParser(values.port)
      .default(9229),
  ],
  "Failures and signals:": [
    new TorchrunFlag(
      "--max-restarts <n>",
      "restarts of all workers, or replacements of one",
      values.count,
    ).default(0),
    new Flag("--on-failure <action>", "when a worker fails: stop, continue or replace")
      .argParser((text) => values.oneOf("stop", "continue", "replace")(text.trim()))
      .default("stop"),
    new TorchrunFlag(
      "--shutdown-timeout <seconds>",
      `between asking workers to end and killing them (default: ${DEFAULT_SHUTDOWN_TIMEOUT_MS / 1000})`,
      values.seconds,
    ),
    new Flag("--ignore-hangup", "go on after SIGHUP, as under nohup"),
    new TorchrunFlag(
      "--signals-to-handle <signals>",
      "signals that end the job; SIGHUP is ignored unless listed",
      values.orEmpty(values.signalList),
    ),
  ],
  "Several nodes:": [
    new TorchrunFlag(
      "--nnodes <n>",
      "nodes in the job: N, or MIN:MAX if elastic",
      values.nodeRange,
    ),
    new TorchrunFlag("--node-rank <rank>", "this node's place in a static job", values.count),
    new TorchrunFlag("--master-addr <host>", "the address of node 0", values.host),
    new TorchrunFlag("--master-port <port>", "the port on node 0", values.port),
    new TorchrunFlag("--rdzv-backend <name>", "how nodes get their places: static or c10d"),
    new TorchrunFlag(
      "--rdzv-endpoint <host:port>",
      "where the nodes meet",
      values.orEmpty(values.endpoint),
    ),
    new TorchrunFlag("--rdzv-id <id>", "the job's name, the same on every node"),
    new TorchrunFlag(
      "--rdzv-conf <key=value,...>",
      "timeouts of the rendezvous",
      values.rendezvousSettings,
    ),
    new TorchrunFlag(
      "--local-addr <host>",
      "the address at which the others reach this node",
      values.host,
    ),
    new TorchrunFlag("--standalone", "one node on a free loopback port, ignoring any endpoint"),
  ],
  "Output:": [
    new TorchrunFlag("--log-dir <dir>", "keep each worker's output and error under this folder"),
    new TorchrunFlag(
      "-r, --redirects <streams>",
      "to files only: 1 stdout, 2 stderr, 3 both",
      values.streams,
    ),
    new TorchrunFlag("-t, --tee <streams>", "to files and the console", values.streams),
    new TorchrunFlag(
      "--local-ranks-filter <ranks>",
      "show only these local ranks",
      values.orEmpty(values.rankList),
    ),
    // Not trimmed: a prefix often ends in a space.
    new TorchrunFlag(
      "--log-line-prefix-template <text>",
      "the lines' tag, with ${rank}, ${local_rank}, ${role_name} or ${hostname}",
    ).argParser((text) => text),
    new Flag("--trace <file>", "write all ranks' calls as a Chrome trace, and sum them up"),
  ],
});

const hiddenFlags = (): Flag[] =>
  [...Object.keys(IGNORED), "--print-completion"].map((name) =>
    new TorchrunFlag(`${name} <value>`).hideHelp(),
  );

export function addRunFlags(command: Command): Command {
  const groups = jobFlags();
  groups["Workers:"]!.unshift(...programFlags());
  const shown = Object.entries(groups).flatMap(([heading, flags]) =>
    flags.map((flag) => flag.helpGroup(heading)),
  );
  addFlags(command, [...shown, ...hiddenFlags()]);

  for (const [name, advice] of Object.entries(IGNORED)) {
    const warn = () => say(`torchrun's ${name} is ignored: ${advice}`);
    command.on(`option:${name.slice(2)}`, warn).on(`optionEnv:${name.slice(2)}`, warn);
  }
  command.on("option:print-completion", () =>
    command.error(
      "error: torchrun's --print-completion is not supported: there is no completion script",
    ),
  );
  return command;
}

/** The flags that may follow a `:`. The `PET_` variables are the first program's, so none is read. */
export function addProgramFlags(command: Command, jobRole: string): Command {
  const others = [...Object.values(jobFlags()).flat(), ...hiddenFlags()];
  for (const flag of others) {
    const message = `error: ${flag.long} is a flag of the whole job: put it before the first script`;
    command.on(`option:${flag.name()}`, () => command.error(message));
  }
  const flags = [...programFlags(), ...others];
  for (const flag of flags) Object.assign(flag, { envVar: undefined });
  return addFlags(command, flags).setOptionValue("role", jobRole);
}
