// Works out who this process is and where it meets the others, from options and the environment.
import { isIP } from "node:net";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import type { Store } from "@rankwise/store";
import { invalidArgument } from "../errors.js";
import type { RendezvousOptions } from "./types.js";
import { integer, integerVariable, readScheduler, variable } from "./variables.js";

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
}

const MAX_PORT = 65_535;
const TORCHRUN_VARIABLES = ["RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"];

export function readSettings(options: RendezvousOptions): Settings {
  const chosen = chosenLocation(options);
  const scheduler = readScheduler();
  const sizeVariable = variable("WORLD_SIZE") === undefined ? scheduler.size : "WORLD_SIZE";
  const size =
    options.worldSize === undefined
      ? integerVariable(sizeVariable, 1)
      : integer("worldSize", options.worldSize, 1);
  const lastRank = size === undefined ? undefined : size - 1;
  const rank =
    options.rank === undefined
      ? integerVariable(scheduler.rank, 0, lastRank)
      : integer("rank", options.rank, 0, lastRank);

  const alone = { rank: 0, size: 1, location: { kind: "alone" } } as const;
  const location = chosen ?? environmentLocation();
  const needsAllVariables = !chosen && TORCHRUN_VARIABLES.some((name) => variable(name));
  if (rank === undefined && size === undefined && !needsAllVariables) return alone;

  const localRank = integerVariable(scheduler.localRank, 0);
  if (rank === 0 && size === 1 && (location || variable("WORLD_SIZE") === undefined)) {
    return { ...alone, localRank };
  }
  if (rank === undefined || size === undefined || !location) {
    const missing = [
      ...(rank === undefined ? [scheduler.rank] : []),
      ...(size === undefined ? [sizeVariable] : []),
      ...(location ? [] : ["MASTER_ADDR", "MASTER_PORT"].filter((name) => !variable(name))),
    ];
    throw invalidArgument(
      `Cannot join the job: ${missing.join(", ")} ${missing.length > 1 ? "are" : "is"} not set. ` +
        `Start the program with "rankwise run", set what is missing, or give initProcessGroup ` +
        `the options rank, worldSize and initMethod.`,
    );
  }
  return { rank, size, localRank, localSize: integerVariable(scheduler.localSize, 1), location };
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
  const address = variable("MASTER_ADDR");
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
