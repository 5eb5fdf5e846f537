// Carries activations to the next stage and their gradients back, during one step.
import type { ProcessGroup, TensorLike } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import type { Shape } from "../../../adapter.js";
import { shareOf } from "../../../blocks.js";
import { compress, expand, onWire } from "../../../data-parallel/bfloat16.js";
import type { PipelineAction, PipelineSize } from "../../../pipeline/schedule.js";
import { describeAction, type Timeline } from "../../../pipeline/timeline.js";
import { sizeOf } from "../../../rules/shapes.js";
import { valuesOf } from "../../values.js";
import type { Settings } from "./settings.js";

type Message = Float32Array | Uint16Array;

/**
 * A message is addressed to the action that takes it. Sends go on in the background and receives block,
 * so ranks wait for each other only where the schedule's own order says so.
 */
export class StageTransfers {
  readonly #pp: ProcessGroup;
  /** The group that shares each transfer, under scatter/gather. */
  readonly #sharers: ProcessGroup | undefined;
  /** Whether tensors travel as bfloat16. */
  readonly #compressed: boolean;
  readonly #size: PipelineSize;
  readonly #startOf: Timeline;
  #sending: { dueAt: number; done: Promise<void> }[] = [];
  /** By tag, what one stage of this rank has left for another. */
  readonly #local = new Map<number, Float32Array[]>();

  constructor(
    {
      mesh,
      scatterGather,
      wireDtype,
    }: Pick<Settings<never>, "mesh" | "scatterGather" | "wireDtype">,
    size: PipelineSize,
    startOf: Timeline,
  ) {
    this.#pp = mesh.pp;
    this.#sharers = scatterGather ? mesh.tp : undefined;
    this.#compressed = wireDtype === "bfloat16";
    this.#size = size;
    this.#startOf = startOf;
  }

  send(receiver: PipelineAction, tensors: readonly tf.Tensor[]): void {
    const { tag, label } = this.#address(receiver);
    const buffers = tensors.map(valuesOf);
    if (this.#pp.size === 1) return void this.#local.set(tag, buffers);
    const to = receiver.stage % this.#pp.size;
    const messages = buffers.map((buffer) => (this.#compressed ? compress(buffer) : buffer));
    const batch = messages.map((message) => ({ send: this.#ownPart(message), to, tag }));
    const done = this.#pp.batchSendRecv(batch, { label });
    this.#sending.push({ dueAt: this.#startOf(receiver), done });
  }

  receive(receiver: PipelineAction, shapes: readonly Shape[]): tf.Tensor[] {
    const buffers = this.#pp.size === 1 ? this.#takeLocal(receiver) : this.#fetch(receiver, shapes);
    return buffers.map((buffer, index) => tf.tensor(buffer, [...shapes[index]!]));
  }

  /**
   * Lets go of the sends whose receivers start before `action`, or of all. Waiting for those cannot
   * deadlock, because they depend on nothing that this rank has yet to do.
   */
  settle(action?: PipelineAction): void {
    const now = action ? this.#startOf(action) : Infinity;
    for (const { dueAt, done } of this.#sending) if (dueAt < now) this.#pp.waitSync(done);
    this.#sending = this.#sending.filter(({ dueAt }) => dueAt >= now);
  }

  #takeLocal(receiver: PipelineAction): Float32Array[] {
    const { tag } = this.#address(receiver);
    const buffers = this.#local.get(tag)!;
    this.#local.delete(tag);
    return buffers;
  }

  #fetch(receiver: PipelineAction, shapes: readonly Shape[]): Float32Array[] {
    const { tag, label } = this.#address(receiver);
    const from = (receiver.stage + (receiver.pass === "forward" ? -1 : 1)) % this.#pp.size;
    const messages = shapes.map(
      (shape) => new (this.#compressed ? Uint16Array : Float32Array)(sizeOf(shape)),
    );
    const batch = messages.map((message) => ({ recv: this.#ownPart(message), from, tag }));
    this.#pp.batchSendRecvSync(batch, { label });
    const sharers = this.#sharers;
    return messages.map((message) => {
      if (sharers) {
        const parts = sharers.ranks.map((_, rank) => this.#part(message, rank));
        sharers.allGatherSync(parts, parts[sharers.rank]!, { label });
      }
      return message instanceof Uint16Array ? (expand(message) as Float32Array) : message;
    });
  }

  #ownPart(message: Message): TensorLike {
    return this.#part(message, this.#sharers?.rank ?? 0);
  }

  #part(message: Message, rank: number): TensorLike {
    const { start, length } = shareOf(message.length, { rank, size: this.#sharers?.size ?? 1 });
    return onWire(message.subarray(start, start + length));
  }

  /** The label makes ranks that disagree on the number of microbatches fail at their first message. */
  #address(receiver: PipelineAction) {
    const { ranks, chunks, microbatches } = this.#size;
    const place = receiver.microbatch * ranks * chunks + receiver.stage;
    return {
      tag: 2 * place + (receiver.pass === "forward" ? 0 : 1),
      label: `for ${describeAction(receiver)}, of ${microbatches} microbatches`,
    };
  }
}
