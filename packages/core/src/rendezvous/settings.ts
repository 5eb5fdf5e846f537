// Works out who this process is and where it meets the others, from options and the environment.
import { isIP } from "node:net";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import type { Store } from "@rankwise/store";
import { invalidArgument } from "../errors.js";
import { doubtAboutBeingAlone, findScheduler, slurmHint, TORCHRUN } from "./schedulers.js";
import type { RendezvousOptions } from "./types.js";
import { integer, integerVariable, variable } from "./variables.js";

export type Location =
  | { kind: "alone" }
  | { kind: "given"; store: Store }
  | { kind: "tcp"; host: string; port: number }
  | { kind: "file"; path: string }
  | { kind: "redis"; url: URL };

export interface Settings {
  rank: number;
  size: number;
  /** These two are known only where a launcher says. */
  localRank?: number | undefined;
  localSize?: number | undefined;
  location: Location;
  /** A likely reason why the other ranks are not coming, or why there are none. */
  hint?: string | undefined;
}

const MAX_PORT = 65_535;
const TORCHRUN_VARIABLES = ["RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"];

export function readSettings(options: RendezvousOptions): Settings {
  const chosen = chosenLocation(options);
  const found = findScheduler();
  const scheduler = found ?? TORCHRUN;
  const sizeVariable = (!variable("WORLD_SIZE") && scheduler.size) || "WORLD_SIZE";
  const size =
    options.worldSize === undefined
      ? (integerVariable(sizeVariable, 1) ?? scheduler.defaultSize)
      : integer("worldSize", options.worldSize, 1);
  const lastRank = size === undefined ? undefined : size - 1;
  const rank =
    options.rank === undefined
      ? integerVariable(scheduler.rank, 0, lastRank)
      : integer("rank", options.rank, 0, lastRank);

  const doubt = options.worldSize === undefined ? doubtAboutBeingAlone(found) : undefined;
  const alone = { rank: 0, size: 1, location: { kind: "alone" }, hint: doubt } as const;
  const location = chosen ?? environmentLocation();
  const needsAllVariables = !chosen && TORCHRUN_VARIABLES.some((name) => variable(name));
  if (rank === undefined && size === undefined && !needsAllVariables) return alone;

  const localRank = integerVariable(scheduler.localRank, 0);
  if (rank === 0 && size === 1 && (location || scheduler !== TORCHRUN || !variable("WORLD_SIZE"))) {
    return { ...alone, localRank };
  }
  const hint = options.rank === undefined && !rank ? slurmHint(found) : undefined;
  if (rank === undefined || size === undefined || !location) {
    const missing = [
      ...(rank === undefined ? [scheduler.rank] : []),
      ...(size === undefined ? [sizeVariable] : []),
      ...(location ? [] : ["MASTER_ADDR", "MASTER_PORT"].filter((name) => !variable(name))),
    ];
    const evidence = found && size === undefined ? `, though ${found.rank} is` : "";
    const advice =
      `Start the program with "rankwise run", set what is missing, or give initProcessGroup ` +
      `the options rank, worldSize and initMethod`;
    throw invalidArgument(
      `Cannot join the job: ${missing.join(", ")} ${missing.length > 1 ? "are" : "is"} not set` +
        `${evidence}. ${hint ? `${hint}. ` : ""}${advice}.`,
    );
  }
  const localSize = integerVariable(scheduler.localSize, 1);
  return { rank, size, localRank, localSize, location, hint };
}

/** Where newcomers find an elastic group, if the options or the environment name a place. */
export const readLocation = (options: RendezvousOptions): Location | undefined =>
  chosenLocation(options) ?? environmentLocation();

/** The location that the options name, or nothing where they leave it to the environment. */
function chosenLocation({ initMethod, store }: RendezvousOptions): Location | undefined {
  if (store !== undefined) {
    if (initMethod !== undefined) throw invalidArgument("Give initMethod or store, not both.");
    if (typeof store?.compareSet !== "function") {
      throw invalidArgument(`store must be a Store, not ${inspect(store, { depth: 0 })}.`);
    }
    return { kind: "given", store };
  }
  if (initMethod === undefined || initMethod === "env://") return undefined;

  const url = URL.canParse(initMethod) ? new URL(initMethod) : undefined;
  if (url?.protocol === "redis:" || url?.protocol === "rediss:") return { kind: "redis", url };
  if (url?.search) {
    throw invalidArgument("initMethod takes no query. Pass rank and worldSize as options.");
  }
  if (url?.protocol === "tcp:" && Number(url.port) > 0) {
    return { kind: "tcp", host: withoutBrackets(url.hostname), port: Number(url.port) };
  }
  if (url?.protocol === "file:" && url.host === "" && !url.pathname.endsWith("/")) {
    return { kind: "file", path: fileURLToPath(url) };
  }
  throw invalidArgument(
    `initMethod must be "env://", "tcp://host:port", "file:///absolute/path" or ` +
      `"redis://host:port", not ${inspect(initMethod).replace(/\/\/.*@/, "//***@")}.`,
  );
}

function environmentLocation(): Location | undefined {
  const port = integerVariable("MASTER_PORT", 1, MAX_PORT);
  const address = variable("MASTER_ADDR")?.trim();
  if (address === undefined || port === undefined) return undefined;
  const host = withoutBrackets(address);
  if (!isIP(host) && !/^[\w.-]+$/.test(host)) {
    throw invalidArgument(
      `MASTER_ADDR must be a host name or an IP address with no port, not ${inspect(address)}.`,
    );
  }
  return { kind: "tcp", host, port };
}

const withoutBrackets = (host: string) => host.replace(/^\[(.*)\]$/, "$1");
