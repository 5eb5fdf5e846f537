// Counts the CPUs and GPUs that this process may use.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";

/** Node 20 counts the CPUs that a process may run on, whatever its container's quota. */
export const countCpus = (): number =>
  Math.max(Math.min(availableParallelism(), Math.floor(cpuQuota())), 1);

/** How many CPUs' time the process's cgroups allow it, in version 1 or 2. */
export function cpuQuota(procSelf = "/proc/self"): number {
  const memberships = linesOf(join(procSelf, "cgroup")).map((line) => line.split(":"));
  const quotas = linesOf(join(procSelf, "mountinfo")).flatMap((line) => {
    const [, , , root = "", mountPoint = ""] = line.split(" ");
    const [type, , options = ""] = line.split(" - ")[1]?.split(" ") ?? [];
    // Version 2 has one hierarchy, which lists no controllers.
    const controller = type === "cgroup2" ? "" : "cpu";
    if (type !== "cgroup2" && !(type === "cgroup" && options.split(",").includes("cpu"))) return [];
    const own = memberships.find(([, controllers]) => controllers?.split(",").includes(controller));
    const steps = relative(root, own?.slice(2).join(":") ?? root).split("/");
    // The quota of any cgroup above this one holds too.
    const above = steps.includes("..") ? [] : steps.map((_, index) => steps.slice(0, index + 1));
    return [[], ...above].map((path) => quotaIn(join(mountPoint, ...path)));
  });
  return Math.min(...quotas);
}

function quotaIn(dir: string): number {
  const files = ["cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"];
  const words = files
    .flatMap((name) => linesOf(join(dir, name)))
    .flatMap((line) => line.split(" "));
  // No limit reads "max" or -1.
  const cpus = Number(words[0]) / Number(words[1]);
  return cpus > 0 ? cpus : Infinity;
}

function linesOf(path: string): string[] {
  try {
    return readFileSync(path, "utf8").trim().split("\n");
  } catch {
    return [];
  }
}

export function countGpus(): number {
  const { status, stdout } = spawnSync("nvidia-smi", ["-L"], { encoding: "utf8" });
  const installed = status === 0 ? (stdout.match(/^GPU \d+/gm)?.length ?? 0) : 0;
  const visible = process.env["CUDA_VISIBLE_DEVICES"]?.split(",");
  if (!visible || installed === 0) return installed;
  // CUDA reads the list up to its first entry that names no device.
  const isDevice = (entry: string) =>
    /^\d+$/.test(entry) ? Number(entry) < installed : /^(GPU|MIG)-/.test(entry);
  return [...visible, ""].findIndex((entry) => !isDevice(entry.trim()));
}
