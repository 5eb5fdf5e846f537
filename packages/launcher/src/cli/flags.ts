// The flags of `rankwise run`: torchrun's in both its spellings, our own, and the ones we refuse.
import { Option, type Command } from "commander";
import { DEFAULT_ROLE, DEFAULT_SHUTDOWN_TIMEOUT_MS, type JobConfig } from "../job/config.js";
import * as values from "./values.js";

/** The flags that each program of a job has for itself. */
export interface ProgramFlags {
  nprocPerNode: number;
  role: string;
  python: boolean;
  node: boolean;
}

export interface RunFlags extends ProgramFlags {
  multiProgram?: boolean;
  nnodes?: ReturnType<typeof values.nodeRange>;
  nodeRank?: number;
  masterAddr?: string;
  masterPort?: number;
  standalone?: boolean;
  rdzvBackend?: "static" | "c10d";
  rdzvEndpoint?: ReturnType<typeof values.endpoint>;
  rdzvId?: string;
  rdzvConf?: ReturnType<typeof values.rendezvousSettings>;
  localAddr?: string;
  maxRestarts: number;
  onFailure: JobConfig["onFailure"];
  shutdownTimeout: number;
  logDir?: string;
  redirects?: ReturnType<typeof values.streams>;
  tee?: ReturnType<typeof values.streams>;
  localRanksFilter?: number[];
  trace?: string;
  inspectRank?: number;
  inspectPort: number;
}

/** torchrun's other flags, each with what to do instead. */
const REFUSED: Record<string, string> = {
  "--monitor-interval": "a worker's exit is noticed at once",
  "--start-method": "workers are always new processes",
  "-m, --module": "write --no-python python -m MODULE",
  "--run-path": "workers are always new processes",
  "--logs-specs": "use --log-dir, --redirects and --tee",
  "--event-log-handler": "the launcher reports on stderr",
  "--duplicate-stdout-filters": "use --tee and filter the files",
  "--duplicate-stderr-filters": "use --tee and filter the files",
  "--numa-binding": "start each worker through numactl with --no-node",
  "--signals-to-handle": "SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1 and SIGUSR2 are all forwarded",
  "--virtual-local-rank": "choose the device from LOCAL_RANK",
};

/** An option that also answers to `--its_name`. */
class Flag extends Option {
  readonly #underscored: string | undefined;

  constructor(flags: string, description?: string) {
    super(flags, description);
    this.#underscored = this.long?.replaceAll(/(?<=\w)-/g, "_");
  }

  is(arg: string): boolean {
    return arg === this.short || arg === this.long || arg === this.#underscored;
  }
}

/** A flag with a value, which a `PET_` variable can give too, as Kubernetes operators do for torchrun. */
function valued(flags: string, description: string, parse: (text: string) => unknown = String) {
  const flag = new Flag(flags, description);
  return flag.env(`PET_${flag.name().replaceAll("-", "_").toUpperCase()}`).argParser(parse);
}

const programFlags = (): Option[] => [
  valued("--nproc-per-node <n>", "workers here: N, auto, cpu or gpu", values.workerCount).default(
    1,
  ),
  valued("--role <name>", "the workers' ROLE_NAME").default(DEFAULT_ROLE),
  new Flag("--no-node", "run the script as a program, whatever its extension"),
  new Flag("--no-python", "the same, as torchrun spells it"),
];

const runFlags = (): Record<string, Option[]> => ({
  "Workers:": [
    ...programFlags(),
    new Flag(
      "--multi-program",
      'a lone ":" starts another program, which takes the four flags above',
    ),
    new Flag("--inspect-rank <rank>", "pause this rank until a debugger attaches").argParser(
      values.count,
    ),
    new Flag("--inspect-port <port>", "where it listens for one")
      .argParser(values.port)
      .default(9229),
  ],
  "Failures:": [
    valued(
      "--max-restarts <n>",
      "restarts of all workers, or replacements of one",
      values.count,
    ).default(0),
    new Flag("--on-failure <action>", "what becomes of the other workers when one fails")
      .choices(["stop", "continue", "replace"])
      .default("stop"),
    valued(
      "--shutdown-timeout <seconds>",
      "between asking workers to end and killing them",
      values.seconds,
    ).default(DEFAULT_SHUTDOWN_TIMEOUT_MS, `${DEFAULT_SHUTDOWN_TIMEOUT_MS / 1000}`),
  ],
  "Several nodes:": [
    valued("--nnodes <n>", "nodes in the job: N, or MIN:MAX if elastic", values.nodeRange),
    valued("--node-rank <rank>", "this node's place in a static job", values.count),
    valued("--master-addr <host>", "the address of node 0"),
    valued("--master-port <port>", "the port on node 0", values.port),
    valued("--rdzv-backend <name>", "how nodes get their places").choices(["static", "c10d"]),
    valued("--rdzv-endpoint <host:port>", "where the nodes meet", values.endpoint),
    valued("--rdzv-id <id>", "the job's name, the same on every node"),
    valued("--rdzv-conf <key=value,...>", "timeouts of the rendezvous", values.rendezvousSettings),
    valued("--local-addr <host>", "the address at which the others reach this node"),
    new Flag("--standalone", "one node on a free loopback port, ignoring any endpoint"),
  ],
  "Output:": [
    valued("--log-dir <dir>", "keep each worker's output and error under this folder"),
    valued(
      "-r, --redirects <streams>",
      "to files only: 1 stdout, 2 stderr, 3 both",
      values.streams,
    ),
    valued("-t, --tee <streams>", "to files and the console", values.streams),
    valued("--local-ranks-filter <ranks>", "show only these local ranks", values.rankList),
    new Flag("--trace <file>", "write all ranks' calls as a Chrome trace, and sum them up"),
  ],
});

export function addRunFlags(command: Command): Command {
  for (const [heading, flags] of Object.entries(runFlags())) {
    for (const flag of flags) command.addOption(flag.helpGroup(heading));
  }
  return refuseTorchrunFlags(command);
}

/** The flags that may follow a `:`. The `PET_` variables are the first program's, so none is read. */
export function addProgramFlags(command: Command, jobRole: string): Command {
  const own = programFlags();
  for (const flag of own) command.addOption(Object.assign(flag, { envVar: undefined }));
  for (const { flags, long } of Object.values(runFlags()).flat()) {
    if (own.some((flag) => flag.long === long)) continue;
    const message = `${long} is a flag of the whole job: put it before the first script`;
    refuse(command, flags.replace(/ <.*/, ""), () => message);
  }
  return refuseTorchrunFlags(command).setOptionValue("role", jobRole);
}

function refuseTorchrunFlags(command: Command): Command {
  for (const [name, advice] of Object.entries(REFUSED))
    refuse(command, name, (flag) => `torchrun's ${flag.long} is not supported: ${advice}`);
  return command;
}

function refuse(command: Command, name: string, why: (flag: Flag) => string): void {
  const flag = new Flag(`${name} [value]`).hideHelp();
  command.addOption(flag).on(`option:${flag.name()}`, () => command.error(`error: ${why(flag)}`));
}
