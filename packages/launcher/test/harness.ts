// Starts real launchers for the tests, watches their output, and ends whatever a test leaves running.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";

export const BIN = fileURLToPath(new URL("../bin/rankwise.js", import.meta.url));

/** A statement that keeps a worker alive. */
export const IDLE = "setInterval(() => {}, 1000);";

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 10 });

export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), "launcher-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Writes a worker in which `rank`, `env` and `fs` are defined, and gives its path. */
export function script(body, name = "worker.mjs") {
  const path = join(tempDir(), name);
  const prelude = `import fs from "node:fs"; const { env } = process; const rank = Number(env.RANK);`;
  writeFileSync(path, `${prelude}\n${body}`);
  return path;
}

export class Program {
  stdout = "";
  stderr = "";
  child;
  /** Gives the exit code, or the signal. */
  exited;

  constructor([program, ...args]: string[], { env = {}, cwd = process.cwd() } = {}) {
    const inherited = { ...process.env, RANKWISE_TOKEN: undefined, FORCE_COLOR: undefined };
    this.child = spawn(program, args, { cwd, env: { ...inherited, ...env } });
    this.child.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    this.exited = once(this.child, "close").then(([code, signal]) => code ?? signal);
    onTestFinished(() => void this.child.kill("SIGKILL"));
  }

  /** The JSON lines of stdout so far. */
  get records() {
    return (this.stdout.match(/^\{.*\}(?=\n)/gm) ?? []).map((line) => JSON.parse(line));
  }

  /** Waits for `count` JSON lines that `filter` accepts, and gives them by rank. */
  recorded(count, filter = (_record) => true) {
    return eventually(() => {
      const records = this.records.filter(filter);
      if (records.length >= count) return records.sort((a, b) => a.rank - b.rank);
      throw new Error(`Fewer than ${count} such records in:\n${this.stdout}\n${this.stderr}`);
    });
  }

  said(text) {
    return eventually(() => {
      if (!this.stderr.includes(text)) throw new Error(`No "${text}" in:\n${this.stderr}`);
    });
  }

  async result() {
    const status = await this.exited;
    const records = this.records.sort((a, b) => a.rank - b.rank);
    const report = this.stderr.match(/^\[rankwise\].*/gm)?.join("\n") ?? "";
    return { status, stdout: this.stdout, stderr: this.stderr, records, report };
  }
}

export const runCommand = (flags, ...command) => [
  process.execPath,
  BIN,
  "run",
  ...flags.split(" ").filter(Boolean),
  ...command,
];

export const launch = (flags, worker, options?) => new Program(runCommand(flags, worker), options);

export const run = (flags, worker, options?) => launch(flags, worker, options).result();

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // An orphan stays a zombie in a container whose first process reaps none.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** What the ranks of the `sum` fixtures print in a world of `size`. */
export const sums = (size, rest = {}) =>
  Array.from({ length: size }, (_, rank) => ({
    rank,
    size,
    sum: (size * (size + 1)) / 2,
    ...rest,
  }));
