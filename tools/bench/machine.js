// The machine that the benchmark runs on: what it is, and which cores the ranks can be bound to.
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism, cpus, release, type } from "node:os";
import { defined } from "../narrow.js";

/**
 * The first value of a `name: value` line in a file of /proc, where there is one.
 * @param {string} path
 * @param {string} name
 * @returns {string | undefined}
 */
function procField(path, name) {
  if (!existsSync(path)) return undefined;
  return new RegExp(`^${name}\\s*:\\s*(.+)$`, "m").exec(readFileSync(path, "utf8"))?.[1];
}

/**
 * @param {string} list In the kernel's notation, such as "0-3,8".
 * @returns {number[]}
 */
const parseCpuList = (list) =>
  list.split(",").flatMap((range) => {
    const ends = range.split("-").map(Number);
    const [first, last] = [defined(ends[0]), defined(ends.at(-1))];
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });

/**
 * The cores that this process may use, each as a list of its hardware threads, such as "0,8". There
 * are none outside Linux, where nothing is bound.
 * @returns {string[]}
 */
export function bindableCores() {
  const list = procField("/proc/self/status", "Cpus_allowed_list");
  const allowed = list ? parseCpuList(list) : [];
  const cores = allowed.map((cpu) => {
    const path = `/sys/devices/system/cpu/cpu${cpu}/topology/thread_siblings_list`;
    const siblings = existsSync(path) ? parseCpuList(readFileSync(path, "utf8")) : [cpu];
    return siblings.filter((sibling) => allowed.includes(sibling)).join(",");
  });
  return [...new Set(cores)];
}

/**
 * A hypervisor gives several generations of CPU the same name, so the numbers are there too.
 * @returns {string}
 */
export function describeMachine() {
  const [family, model] = ["cpu family", "model"].map((name) => procField("/proc/cpuinfo", name));
  const cpu = `${cpus()[0]?.model}${family && model ? ` (family ${family}, model ${model})` : ""}`;
  return `${availableParallelism()} cores of ${cpu}, ${type()} ${release()}, Node ${process.version}`;
}
