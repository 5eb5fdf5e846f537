// Parsers for the values of flags, each of which says what it expected when it refuses one.
import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { timerDelay } from "@rankwise/store/runtime";
import { InvalidArgumentError } from "commander";
import type { RendezvousConfig, StreamSelector } from "../job/config.js";

function expected(what: string): never {
  throw new InvalidArgumentError(`Expected ${what}.`);
}

function integer(text: string, min: number, max: number, what: string): number {
  const value = /^\d+$/.test(text) ? Number(text) : NaN;
  return value >= min && value <= max ? value : expected(what);
}

export const count = (text: string): number =>
  integer(text, 0, Number.MAX_SAFE_INTEGER, "a whole number");

const positive = (text: string, what = "a whole number above 0") =>
  integer(text, 1, Number.MAX_SAFE_INTEGER, what);

export const port = (text: string): number => integer(text, 0, 65_535, "a port up to 65535");

export const rankList = (text: string): number[] =>
  text.split(",").map((rank) => count(rank.trim()));

/** Takes seconds and gives milliseconds. */
export function seconds(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) expected("a number of seconds");
  return timerDelay(Number(text) * 1000);
}

export function nodeRange(text: string): Pick<RendezvousConfig, "minNodes" | "maxNodes"> {
  const what = "N or MIN:MAX, with 1 <= MIN <= MAX";
  const [, min = "", max = min] = /^(\d+)(?::(\d+))?$/.exec(text) ?? [];
  const [minNodes, maxNodes] = [positive(min, what), positive(max, what)];
  return minNodes <= maxNodes ? { minNodes, maxNodes } : expected(what);
}

export function workerCount(text: string): number {
  if (text === "cpu") return availableParallelism();
  if (text === "auto") return countGpus() || availableParallelism();
  if (text === "gpu") return countGpus() || expected("a GPU, but nvidia-smi shows none");
  return positive(text, "a whole number above 0, auto, cpu or gpu");
}

function countGpus(): number {
  const { status, stdout } = spawnSync("nvidia-smi", ["-L"], { encoding: "utf8" });
  const installed = status === 0 ? (stdout.match(/^GPU \d+/gm)?.length ?? 0) : 0;
  const visible = process.env["CUDA_VISIBLE_DEVICES"]?.split(",");
  if (!visible || installed === 0) return installed;
  // CUDA reads the list up to its first entry that names no device.
  const isDevice = (entry: string) =>
    /^\d+$/.test(entry) ? Number(entry) < installed : /^(GPU|MIG)-/.test(entry);
  return [...visible, ""].findIndex((entry) => !isDevice(entry.trim()));
}

export function endpoint(text: string): { host: string; port?: number } {
  const match = /^(?:\[([^\]]+)\]|([^:/\s[\]]+))(?::([^:]*))?$/.exec(text);
  const host = match?.[1] ?? match?.[2] ?? expected("HOST, HOST:PORT or [IPV6]:PORT");
  return match?.[3] === undefined ? { host } : { host, port: port(match[3]) };
}

/** torchrun's code for streams: 1 is stdout, 2 stderr and 3 both, for all ranks or rank by rank. */
export function streams(text: string): StreamSelector | false {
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

const YES_OR_NO = /^(?:(1|true|t|yes|y)|0|false|f|no|n)$/i;

const RENDEZVOUS_SETTINGS: Record<string, (text: string) => Partial<RendezvousConfig>> = {
  join_timeout: (text) => ({ joinTimeoutMs: seconds(text) }),
  timeout: (text) => ({ joinTimeoutMs: seconds(text) }),
  read_timeout: (text) => ({ rejoinTimeoutMs: seconds(text) }),
  last_call_timeout: (text) => ({ lastCallMs: seconds(text) }),
  keep_alive_interval: (text) => ({
    heartbeatMs: seconds(text) || expected("more than 0 seconds"),
  }),
  keep_alive_max_attempt: (text) => ({ maxMissedHeartbeats: positive(text) }),
  is_host: (text) => ({ isHost: (YES_OR_NO.exec(text) ?? expected("1 or 0"))[1] !== undefined }),
};

export function rendezvousSettings(text: string): Partial<RendezvousConfig> {
  const settings = {};
  for (const entry of text.split(",").filter(Boolean)) {
    const [key = "", value = ""] = entry.split("=").map((part) => part.trim());
    const parse = Object.hasOwn(RENDEZVOUS_SETTINGS, key) ? RENDEZVOUS_SETTINGS[key] : undefined;
    const known = Object.keys(RENDEZVOUS_SETTINGS).join(", ");
    Object.assign(settings, parse?.(value) ?? expected(`one of ${known}, not ${key}`));
  }
  return settings;
}
