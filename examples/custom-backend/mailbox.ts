// Ordered messages between the members of one group, a file each. Posting never waits.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export class Mailbox {
  /** The members that will post nothing more than what has been collected. */
  departed = new Set();
  #folder;
  #rank;
  #peers;
  #inbox = [];

  constructor(folder, rank, pids) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#folder = folder;
    this.#rank = rank;
    this.#peers = pids.map((pid) => ({ pid, posted: 0, collected: 0 }));
  }

  post(to, message) {
    const path = this.#path(this.#rank, to, this.#peers[to].posted++);
    // The reader must never see half a file.
    writeFileSync(`${path}.part`, serialize({ ...message, from: this.#rank }));
    renameSync(`${path}.part`, path);
  }

  collect() {
    this.#peers.forEach((peer, from) => {
      // Asked first, so that whatever it posted before leaving is collected below.
      if (this.#hasClosed(from) || !isRunning(peer.pid)) this.departed.add(from);
      for (let path; existsSync((path = this.#path(from, this.#rank, peer.collected)));) {
        this.#inbox.push(deserialize(readFileSync(path)));
        rmSync(path);
        peer.collected++;
      }
    });
  }

  /** Removes and gives the oldest collected message that `matches`, if there is one. */
  take(matches) {
    const index = this.#inbox.findIndex(matches);
    return index < 0 ? undefined : this.#inbox.splice(index, 1)[0];
  }

  /** The last to leave removes the folder. */
  close() {
    writeFileSync(this.#path("closed", this.#rank), "");
    if (this.#peers.every(({ pid }, rank) => this.#hasClosed(rank) || !isRunning(pid))) {
      rmSync(this.#folder, { recursive: true, force: true });
    }
  }

  #hasClosed(rank) {
    return existsSync(this.#path("closed", rank));
  }

  #path(...parts) {
    return join(this.#folder, parts.join("-"));
  }
}
