// Writes a rank's calls into `RANKWISE_TRACE_DIR`, in the format that docs/tracing.md gives.
import { createHash } from "node:crypto";
import { closeSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { RendezvousInfo } from "../rendezvous/types.js";
import type { CallEvent } from "./call-record.js";
import type { BatchPeers } from "./entry.js";

const FORMAT = { format: "rankwise-trace", version: 1 };

/** A rank keeps its last two parts. */
const PART_BYTES = 8 << 20;

/** Every line is written at once, since a rank that is killed gets no chance to flush. */
export class TraceFile {
  readonly #dir: string;
  readonly #header: { job: string; rank: number; size: number; host: string; pid: number };
  /** The ids of the groups that the current part has described. */
  readonly #groups = new Set<string>();
  #descriptor: number | undefined;
  #part = 0;
  #bytes = 0;
  #isBroken = false;

  static ifWanted(info: RendezvousInfo): TraceFile | undefined {
    const dir = process.env["RANKWISE_TRACE_DIR"];
    return dir ? new TraceFile(dir, info) : undefined;
  }

  private constructor(dir: string, { rank, size, members, secret }: RendezvousInfo) {
    const job = createHash("sha256").update("trace").update(secret).digest("hex").slice(0, 12);
    const { host, pid } = members[rank]!;
    this.#dir = dir;
    this.#header = { job, rank, size, host, pid };
    // Even a rank that never makes a call leaves a file, so that its absence can be pointed out.
    this.#attempt(() => this.#appendHeader());
  }

  write({ group: { id, ranks }, ...call }: CallEvent, peers?: BatchPeers): void {
    this.#attempt(() => {
      if (this.#bytes >= PART_BYTES) this.#startNextPart();
      if (!this.#groups.has(id)) this.#append({ group: id, ranks });
      this.#groups.add(id);
      this.#append({ group: id, ...call, ...peers });
    });
  }

  /** Closes the file. A later `write` opens it again. */
  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  /** A full disk must not fail the job. */
  #attempt(writing: () => void): void {
    try {
      if (!this.#isBroken) writing();
    } catch (error) {
      this.#isBroken = true;
      console.error(`rankwise: rank ${this.#header.rank} stops tracing: ${String(error)}`);
    }
  }

  #appendHeader(): void {
    this.#append({ ...FORMAT, ...this.#header, part: this.#part });
  }

  #path(part: number): string {
    return join(this.#dir, `${this.#header.job}.${this.#header.rank}.${part}.jsonl`);
  }

  #append(line: object): void {
    if (this.#descriptor === undefined) {
      mkdirSync(this.#dir, { recursive: true });
      this.#descriptor = openSync(this.#path(this.#part), "a");
    }
    this.#bytes += writeSync(this.#descriptor, `${JSON.stringify(line)}\n`);
  }

  #startNextPart(): void {
    this.close();
    if (this.#part > 0) rmSync(this.#path(this.#part - 1), { force: true });
    this.#part++;
    this.#bytes = 0;
    this.#groups.clear();
    this.#appendHeader();
  }
}
