// Starts a process in a session of its own, with its output going to this one.
import { spawn, spawnSync, type ChildProcess } from "node:child_process";
import { closeSync, constants, fstatSync, openSync, unlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { packageFile } from "@rankwise/store/runtime";
import { LaunchError } from "../errors.js";
import type { Command } from "../job/config.js";

export interface PipedProcess {
  readonly child: ChildProcess;
  readonly stdout: Readable;
  readonly stderr: Readable;
}

export function pipedSpawn(
  command: Command,
  env: NodeJS.ProcessEnv,
  scratchDir: string,
  stdin: "inherit" | "ignore",
): PipedProcess {
  // Node's "pipes" are sockets, on which Linux fails a shell script's `> /dev/stderr`.
  const pipes = process.platform === "linux" && !command.isNode ? realPipes(scratchDir) : [];
  const [out, err] = pipes;
  // A program that is not Node may start Node, as a shell script or npm does.
  const forNode = out && blockingOption(pipes.map(({ writer }) => writer));
  const child = spawn(command.program, command.args, {
    env: forNode ? { ...env, NODE_OPTIONS: `${env["NODE_OPTIONS"] ?? ""} ${forNode}`.trim() } : env,
    detached: true,
    stdio: [stdin, out?.writer ?? "pipe", err?.writer ?? "pipe"],
  });
  for (const { writer } of pipes) closeSync(writer);

  const [stdout, stderr] = [out?.reader ?? child.stdout, err?.reader ?? child.stderr];
  if (stdout && stderr) return { child, stdout, stderr };
  child.once("error", () => {});
  throw new LaunchError("cannot start a worker: too many open files");
}

function blockingOption(descriptors: readonly number[]): string {
  const file = packageFile(
    "@rankwise/launcher",
    import.meta.url,
    "dist/preload/blocking-output.cjs",
  );
  const blocking = createRequire(file)(
    "./blocking-output.cjs",
  ) as typeof import("../preload/blocking-output.cjs");
  return blocking.optionFor(descriptors.map((fd) => fstatSync(fd, { bigint: true }).ino));
}

/** Gives a pipe for stdout and one for stderr, or none where there is no mkfifo. */
function realPipes(dir: string): { reader: Readable; writer: number }[] {
  const paths = [join(dir, "stdout.fifo"), join(dir, "stderr.fifo")];
  if (spawnSync("mkfifo", paths, { stdio: "ignore" }).status !== 0) return [];
  return paths.map((path) => {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, constants.O_WRONLY);
    unlinkSync(path);
    return { reader: new Socket({ fd, readable: true, writable: false }), writer };
  });
}
