// Tells the launcher who is in the job and what failed it, through the file that it names in `RANKWISE_EVENT_FILE`.
import { appendFileSync } from "node:fs";
import { variable } from "./rendezvous/variables.js";

/** Members go by their nonces, since containers may share a host's name and their pids. */
type WorkerEvent =
  | { event: "joined"; member: string }
  | { event: "shrunk"; lost: string[]; expelled: string[] }
  | { event: "failed"; ranks: readonly number[]; message: string };

export function tellLauncher(event: WorkerEvent): void {
  const path = variable("RANKWISE_EVENT_FILE");
  if (path === undefined) return;
  try {
    appendFileSync(path, `${JSON.stringify(event)}\n`);
  } catch {
    // A full disk, or a launcher that has gone, must not fail the job.
  }
}
