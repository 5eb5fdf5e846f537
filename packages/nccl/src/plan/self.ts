// What a rank sends to itself, which never reaches NCCL: a copy into the receive, or else aside for one.
import { DistError } from "@rankwise/core";
import type { PointToPoint, Transfer, View } from "@rankwise/core/backend";
import { transferText } from "../announce.js";
import { CudaTensor } from "../cuda-tensor.js";
import { unsupported } from "../errors.js";

interface Letter {
  readonly view: View;
  readonly text: string;
}

export class SelfMail {
  readonly #worldRank: number;
  readonly #device: number;
  #waiting: readonly Letter[] = [];

  constructor(worldRank: number, device: number) {
    this.#worldRank = worldRank;
    this.#device = device;
  }

  /** Plans a `copy` for each of `transfers`. It changes nothing if it throws. */
  route(
    transfers: readonly Transfer[],
    { label }: PointToPoint,
    copy: (from: View, to: View) => void,
  ): void {
    const [sends, receives] = ["send", "recv"].map((way) =>
      transfers
        .filter(({ direction }) => direction === way)
        .map(({ view }) => ({ view, text: transferText(view, label) })),
    ) as [Letter[], Letter[]];
    const letters = [...this.#waiting, ...sends];
    if (receives.length > letters.length) {
      throw unsupported(
        "on NCCL, a receive from this rank itself must follow its send, or be in one batchSendRecv with it",
      );
    }
    for (const [index, { view, text }] of receives.entries()) {
      const letter = letters[index]!;
      if (letter.text !== text) {
        const message = `rank ${this.#worldRank} sends itself ${letter.text}, but expects ${text}`;
        throw new DistError("ERR_DIST_MISMATCH", message, { ranks: [this.#worldRank] });
      }
      copy(letter.view, view);
    }
    this.#waiting = letters.slice(receives.length).map((letter) => {
      if (!sends.includes(letter)) return letter;
      const { dtype, count } = letter.view;
      const data = CudaTensor.zeros(dtype, count, { device: this.#device });
      const view = { data, device: data.device, dtype, count, offset: 0, layout: undefined };
      copy(letter.view, view);
      return { view, text: letter.text };
    });
  }
}
