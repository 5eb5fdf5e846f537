// Ordered messages between the members of one group, a file each. Posting never waits.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Message, Received } from "./message.ts";

interface Peer {
  readonly pid: number;
  /** How many messages this rank has posted to the peer, and collected from it. */
  posted: number;
  collected: number;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export class Mailbox {
  /** The ranks that have closed or died, and whose last messages have been collected. */
  readonly departed = new Set<number>();
  readonly #folder: string;
  readonly #rank: number;
  readonly #peers: Peer[];
  readonly #inbox: Received[] = [];

  constructor(folder: string, rank: number, pids: number[]) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#folder = folder;
    this.#rank = rank;
    this.#peers = pids.map((pid) => ({ pid, posted: 0, collected: 0 }));
  }

  post(to: number, message: Message): void {
    const path = this.#path(this.#rank, to, this.#peers[to].posted++);
    // The reader must never see half a file.
    writeFileSync(`${path}.part`, serialize({ ...message, from: this.#rank }));
    renameSync(`${path}.part`, path);
  }

  /** Moves the messages that have arrived from their files into the inbox. */
  collect(): void {
    this.#peers.forEach((peer, from) => {
      // Check for departure before reading, so that a departed peer's last messages are not missed.
      if (this.#hasClosed(from) || !isRunning(peer.pid)) this.departed.add(from);
      for (let path; existsSync((path = this.#path(from, this.#rank, peer.collected)));) {
        this.#inbox.push(deserialize(readFileSync(path)));
        rmSync(path);
        peer.collected++;
      }
    });
  }

  /** Removes and gives the oldest collected message that `matches`, if there is one. */
  take<M extends Received>(matches: (message: Received) => message is M): M | undefined {
    const message = this.#inbox.find(matches);
    if (message) this.#inbox.splice(this.#inbox.indexOf(message), 1);
    return message;
  }

  /** Marks this rank as closed. The last rank to close removes the folder. */
  close(): void {
    writeFileSync(this.#path("closed", this.#rank), "");
    if (this.#peers.every(({ pid }, rank) => this.#hasClosed(rank) || !isRunning(pid))) {
      rmSync(this.#folder, { recursive: true, force: true });
    }
  }

  #hasClosed(rank: number): boolean {
    return existsSync(this.#path("closed", rank));
  }

  #path(...parts: (string | number)[]): string {
    return join(this.#folder, parts.join("-"));
  }
}
