// Cuts one worker's stream into whole, tagged lines, and passes progress displays on as they change.

/** A longer line is broken, so that a worker which never ends one cannot exhaust our memory. */
const MAX_LINE_BYTES = 64 * 2 ** 20;

/** A longer line is neither a prompt nor a progress display, so it is shown only once it is whole. */
const MAX_UNFINISHED_BYTES = 4096;

/** The start of a line or of a redrawing of it, past any escapes that would erase a tag before them. */
// oxlint-disable-next-line no-control-regex
const LINE_START = /(?:^|\r(?!\r*$))(?:\x1b\[[\d;?]*[A-HJK])*/g;

export class LineTagger {
  readonly #tag: string;
  readonly #keepsJson: boolean;
  /** The unfinished line, from its last redrawing on. */
  #pending = "";
  #isProgress = false;
  #endsInReturn = false;

  /** With `keepsJson`, a line that is a JSON object gets no tag, so that it can still be parsed. */
  constructor(tag: string, keepsJson: boolean) {
    this.#tag = tag;
    this.#keepsJson = keepsJson;
  }

  /** Gives the lines that `chunk` completes, then the current state of a progress display. */
  push(chunk: string): string {
    const lines = chunk.split("\n");
    const rest = lines.pop() ?? "";
    let text = "";
    for (const line of lines) text += this.#finish(line);

    this.#pending += rest;
    if (this.#endsInReturn || rest.includes("\r")) {
      this.#isProgress = true;
      this.#endsInReturn = this.#pending.endsWith("\r");
      const frame = this.#pending.split("\r").findLast((part) => part !== "") ?? "";
      this.#pending = this.#endsInReturn ? `${frame}\r` : frame;
    }
    if (this.#pending.length > MAX_LINE_BYTES) return text + this.#finish("");
    return this.#isProgress ? text + this.unfinished() : text;
  }

  /** Gives the unfinished line as it stands, if it is fit to be shown. */
  unfinished(): string {
    if (this.#pending.length > MAX_UNFINISHED_BYTES) return "";
    const line = this.#endsInReturn ? this.#pending.slice(0, -1) : this.#pending;
    const mayBeJson = this.#keepsJson && !this.#isProgress && line.startsWith("{");
    return line && !mayBeJson ? this.#tagged(line) : "";
  }

  /** Gives the last line, if the stream ended in the middle of one. */
  end(): string {
    return this.#pending ? this.#finish("") : "";
  }

  #finish(ending: string): string {
    const line = this.#pending + ending;
    this.#pending = "";
    this.#isProgress = this.#endsInReturn = false;
    return `${this.#tagged(line)}\n`;
  }

  #tagged(line: string): string {
    if (this.#keepsJson && isJsonObject(line)) return line;
    return line.replace(LINE_START, (start) => start + this.#tag);
  }
}

function isJsonObject(line: string): boolean {
  if (!line.startsWith("{")) return false;
  try {
    JSON.parse(line);
    return true;
  } catch {
    return false;
  }
}
