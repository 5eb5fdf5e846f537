// Parsers for the values of flags, each of which says what it expected when it refuses one.
import { isIPv6 } from "node:net";
import { constants } from "node:os";
import { timerDelay } from "@rankwise/store/runtime";
import { InvalidArgumentError } from "./commander.js";
import type { RendezvousConfig, StreamSelector } from "../job/config.js";
import { countCpus, countGpus } from "./devices.js";

function expected(what: string): never {
  throw new InvalidArgumentError(`Expected ${what}.`);
}

function integer(text: string, min: number, max: number, what: string): number {
  const value = /^\s*\+?\d+\s*$/.test(text) ? Number(text) : NaN;
  return value >= min && value <= max ? value : expected(what);
}

export const count = (text: string): number =>
  integer(text, 0, Number.MAX_SAFE_INTEGER, "a whole number");

const positive = (text: string, what = "a whole number above 0") =>
  integer(text, 1, Number.MAX_SAFE_INTEGER, what);

export const port = (text: string): number => integer(text, 0, 65_535, "a port up to 65535");

export const rankList = (text: string): number[] => text.split(",").map(count);

/** For a flag that counts as not given if its value is empty. */
export const orEmpty =
  <T>(parse: (text: string) => T) =>
  (text: string): T | "" =>
    text && parse(text);

export function yesOrNo(text: string): boolean | undefined {
  if (/^(0*[1-9]\d*|true|t|yes|y)$/i.test(text)) return true;
  return /^(0+|false|f|no|n)$/i.test(text) ? false : undefined;
}

export const oneOf =
  (...choices: string[]) =>
  (text: string): string =>
    choices.includes(text) ? text : expected(`one of ${choices.join(", ")}`);

/** An IPv6 address may have brackets. */
export const host = (text: string): string => text.replace(/^\[(.+)\]$/, "$1");

export const signalList = (text: string): NodeJS.Signals[] =>
  text.split(",").map((entry) => {
    const name = entry.trim();
    const canBeHandled = Object.hasOwn(constants.signals, name) && !/KILL|STOP/.test(name);
    return canBeHandled ? (name as NodeJS.Signals) : expected(`signals to handle, not "${name}"`);
  });

/** Takes seconds and gives milliseconds. */
export function seconds(text: string): number {
  if (!/^\+?(\d+\.?\d*|\.\d+)$/.test(text)) expected("a number of seconds");
  return timerDelay(Number(text) * 1000);
}

export function nodeRange(text: string): Pick<RendezvousConfig, "minNodes" | "maxNodes"> {
  const what = "N or MIN:MAX, with 1 <= MIN <= MAX";
  const [, min = "", max = min] = /^([^:]+)(?::([^:]+))?$/.exec(text) ?? [];
  const [minNodes, maxNodes] = [positive(min, what), positive(max, what)];
  return minNodes <= maxNodes ? { minNodes, maxNodes } : expected(what);
}

export function workerCount(text: string): number {
  if (text === "cpu") return countCpus();
  if (text === "auto") return countGpus() || countCpus();
  if (text === "gpu") return countGpus() || expected("a GPU, but nvidia-smi shows none");
  return positive(text, "a whole number above 0, auto, cpu or gpu");
}

export function endpoint(text: string): { host: string; port?: number } {
  const [, bare = "", barePort = ""] = /^(.*):(\d+)$/.exec(text) ?? [];
  if (isIPv6(bare)) return { host: bare, port: port(barePort) };
  const match = /^(?:\[([^\]]+)\]|([^:/\s[\]]+))(?::([^:]*))?$/.exec(text);
  const name = match?.[1] ?? match?.[2] ?? expected("HOST, HOST:PORT or [IPV6]:PORT");
  return match?.[3] === undefined ? { host: name } : { host: name, port: port(match[3]) };
}

/** torchrun's code for streams: 1 is stdout, 2 stderr and 3 both, for all ranks or rank by rank. */
export function streams(value: string): StreamSelector | false {
  // To argparse, `-r=3` is `-r 3`.
  const text = value.replaceAll(/^=|\s/g, "");
  if (text === "0") return false;
  if (!/^([0-3]|\d+:[0-3](,\d+:[0-3])*)$/.test(text)) {
    expected("0 (none), 1 (stdout), 2 (stderr), 3 (both), or a list by local rank such as 0:1,1:3");
  }
  const byRank = new Map(text.split(",").map((entry) => entry.split(":") as [string, string]));
  return (localRank, stream) => {
    const code = text.length === 1 ? text : (byRank.get(`${localRank}`) ?? "0");
    return code === "3" || code === (stream === "stdout" ? "1" : "2");
  };
}

const RENDEZVOUS_SETTINGS: Record<string, (text: string) => Partial<RendezvousConfig>> = {
  join_timeout: (text) => ({ joinTimeoutMs: seconds(text) }),
  timeout: (text) => ({ joinTimeoutMs: seconds(text) }),
  read_timeout: (text) => ({ rejoinTimeoutMs: seconds(text) }),
  last_call_timeout: (text) => ({ lastCallMs: seconds(text) }),
  keep_alive_interval: (text) => ({
    heartbeatMs: seconds(text) || expected("more than 0 seconds"),
  }),
  keep_alive_max_attempt: (text) => ({ maxMissedHeartbeats: positive(text) }),
  is_host: (text) => ({ isHost: yesOrNo(text) ?? expected("1 or 0") }),
};

/** torchrun takes any key, so those that mean nothing here are only listed as `ignored`. */
export function rendezvousSettings(text: string) {
  const settings: Partial<RendezvousConfig> = {};
  const ignored: string[] = [];
  for (const entry of text.split(",").filter((part) => part.trim())) {
    const [key = "", value] = entry.split("=").map((part) => part.trim());
    if (!key || !value) expected(`KEY=VALUE, not ${entry}`);
    if (!Object.hasOwn(RENDEZVOUS_SETTINGS, key)) ignored.push(key);
    else Object.assign(settings, RENDEZVOUS_SETTINGS[key]!(value));
  }
  return { settings, ignored };
}
