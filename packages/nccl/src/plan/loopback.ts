// What a rank sends to itself, which never reaches NCCL: a copy into the receive, or else aside for one.
import { DistError } from "@rankwise/core";
import type { PointToPoint, Transfer, View } from "@rankwise/core/backend";
import { CudaTensor } from "../cuda-tensor.js";
import { unsupported } from "../errors.js";

interface Message {
  readonly view: View;
  readonly text: string;
}

const transferText = ({ count, dtype, device }: View, label: string): string =>
  `${count} ${dtype} on ${device}${label && `, label ${JSON.stringify(label)}`}`;

export class Loopback {
  readonly #worldRank: number;
  readonly #device: number;
  #waiting: readonly Message[] = [];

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
    ) as [Message[], Message[]];
    const messages = [...this.#waiting, ...sends];
    if (receives.length > messages.length) {
      throw unsupported(
        "on NCCL, a receive from this rank itself must follow its send, or be in one batchSendRecv with it",
      );
    }
    for (const [index, { view, text }] of receives.entries()) {
      const message = messages[index]!;
      if (message.text !== text) {
        const mismatch = `rank ${this.#worldRank} sends itself ${message.text}, but expects ${text}`;
        throw new DistError("ERR_DIST_MISMATCH", mismatch, { ranks: [this.#worldRank] });
      }
      copy(message.view, view);
    }
    this.#waiting = messages.slice(receives.length).map((message) => {
      if (!sends.includes(message)) return message;
      const { dtype, count } = message.view;
      const data = CudaTensor.zeros(dtype, count, { device: this.#device });
      const view = { data, device: data.device, dtype, count, offset: 0, layout: undefined };
      copy(message.view, view);
      return { view, text: message.text };
    });
  }
}
