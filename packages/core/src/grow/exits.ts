// Sees a process end, on Linux and the same host, so that a round need not wait for it.
import { readFileSync, statSync } from "node:fs";
import { networkIdentity } from "../rendezvous/addresses.js";
import { codeOf } from "../rendezvous/failure.js";

/** Where /proc shows a process. */
export interface ProcEntry {
  /** Equal for processes that see each other there. Containers and users may not. */
  view: string;
  pid: number;
}

const POLL_MS = 20;

const readStat = (pid: number | "self"): string => readFileSync(`/proc/${pid}/stat`, "utf8");

export function ownProcEntry(): ProcEntry | undefined {
  try {
    const view = [networkIdentity(), statSync("/proc").dev, process.geteuid?.()].join(" ");
    return { view, pid: parseInt(readStat("self")) };
  } catch {
    return undefined;
  }
}

function hasExited({ pid }: ProcEntry): boolean {
  try {
    // The state follows the program's name, which is in parentheses. Z is a zombie.
    return /\) Z [^)]*$/.test(readStat(pid));
  } catch (error) {
    return codeOf(error) === "ENOENT";
  }
}

/** Calls `onExit` for those of `processes` that are seen to end, until the function that it gives is called. */
export function watchExits<T extends { procEntry?: ProcEntry | undefined }>(
  processes: readonly T[],
  onExit: (process: T) => void,
): () => void {
  const view = ownProcEntry()?.view;
  const running = new Set(processes.filter(({ procEntry }) => view && procEntry?.view === view));
  const timer = setInterval(() => {
    for (const each of running)
      if (hasExited(each.procEntry!) && running.delete(each)) onExit(each);
  }, POLL_MS);
  return () => clearInterval(timer);
}
