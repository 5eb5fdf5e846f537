// A watchdog process that ends the workers and their descendants if the launcher itself is killed.
import { spawn } from "node:child_process";
import type { Socket } from "node:net";

// Each line of input lists the live workers, and the input ends when the launcher does, however it
// does. A shell takes far less memory than Node would. Walking the tree finds the descendants that
// have left their worker's process group; each is stopped first so that it cannot fork meanwhile.
const SCRIPT = `
trap '' HUP INT QUIT TERM USR1 USR2
end_tree() {
  kill -s STOP "$1" || return
  for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do end_tree "$child"; done
  kill -s KILL "$1"
}
while read -r line; do workers=$line; done
for worker in $workers; do
  end_tree "$worker"
  kill -s KILL -- "-$worker"
done
rm -rf "$1"
`;

export class Reaper {
  readonly #input: Socket;
  readonly #workers = new Set<number>();

  /** `scratchDir` is removed along with the workers. */
  constructor(scratchDir: string) {
    const shell = spawn("/bin/sh", ["-c", SCRIPT, "rankwise-reaper", scratchDir], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    this.#input = shell.stdin as Socket;
    const warn = (error: Error) =>
      process.emitWarning(`Workers would outlive a killed launcher: ${error.message}`);
    shell.once("error", warn).unref();
    this.#input.on("error", warn);
  }

  /** Gives the function that ends the watch, which must come before the pid can be reused. */
  watch(pid: number): () => void {
    this.#workers.add(pid);
    this.#publish();
    return () => {
      this.#workers.delete(pid);
      this.#publish();
    };
  }

  close(): void {
    this.#input.end();
  }

  #publish(): void {
    if (this.#input.writable) this.#input.write(`${[...this.#workers].join(" ")}\n`);
  }
}
