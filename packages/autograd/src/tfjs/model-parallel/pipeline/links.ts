// Carries activations to the next stage and their gradients back, during one step.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import type { Shape } from "../../../adapter.js";
import { shareOf } from "../../../blocks.js";
import type { PipelineAction, PipelineSize } from "../../../pipeline/schedule.js";
import { describeAction } from "../../../pipeline/timeline.js";
import type { Timeline } from "../../../pipeline/timeline.js";
import { sizeOf } from "../../../rules/shapes.js";
import { valuesOf } from "../operation.js";

/**
 * A message is addressed to the action that takes it. Sends go on in the background and receives block,
 * so ranks wait for each other only where the schedule's own order says so.
 */
export class Links {
  readonly #pp: ProcessGroup;
  /** The group that shares each transfer, under scatter/gather. */
  readonly #sharers: ProcessGroup | undefined;
  readonly #size: PipelineSize;
  readonly #startOf: Timeline;
  #sending: { dueAt: number; done: Promise<void> }[] = [];
  /** By tag, what one stage of this rank has left for another. */
  readonly #local = new Map<number, Float32Array[]>();

  constructor(
    pp: ProcessGroup,
    sharers: ProcessGroup | undefined,
    size: PipelineSize,
    startOf: Timeline,
  ) {
    this.#pp = pp;
    this.#sharers = sharers;
    this.#size = size;
    this.#startOf = startOf;
  }

  send(taker: PipelineAction, tensors: readonly tf.Tensor[]): void {
    const { tag, label } = this.#address(taker);
    const buffers = tensors.map(valuesOf);
    if (this.#pp.size === 1) return void this.#local.set(tag, buffers);
    const to = taker.stage % this.#pp.size;
    const batch = buffers.map((buffer) => ({ send: this.#ownPart(buffer), to, tag }));
    const done = this.#pp.batchSendRecv(batch, { label });
    this.#sending.push({ dueAt: this.#startOf(taker), done });
  }

  receive(taker: PipelineAction, shapes: readonly Shape[]): tf.Tensor[] {
    const buffers = this.#pp.size === 1 ? this.#takeLocal(taker) : this.#fetch(taker, shapes);
    return buffers.map((buffer, index) => tf.tensor(buffer, [...shapes[index]!]));
  }

  /**
   * Lets go of the sends whose takers start before `action`, or of all. Waiting for those cannot
   * deadlock, because they depend on nothing that this rank has yet to do.
   */
  settle(action?: PipelineAction): void {
    const now = action ? this.#startOf(action) : Infinity;
    for (const { dueAt, done } of this.#sending) if (dueAt < now) this.#pp.waitSync(done);
    this.#sending = this.#sending.filter(({ dueAt }) => dueAt >= now);
  }

  #takeLocal(taker: PipelineAction): Float32Array[] {
    const { tag } = this.#address(taker);
    const buffers = this.#local.get(tag)!;
    this.#local.delete(tag);
    return buffers;
  }

  #fetch(taker: PipelineAction, shapes: readonly Shape[]): Float32Array[] {
    const { tag, label } = this.#address(taker);
    const from = (taker.stage + (taker.pass === "forward" ? -1 : 1)) % this.#pp.size;
    const buffers = shapes.map((shape) => new Float32Array(sizeOf(shape)));
    const batch = buffers.map((buffer) => ({ recv: this.#ownPart(buffer), from, tag }));
    this.#pp.batchSendRecvSync(batch, { label });
    const sharers = this.#sharers;
    if (!sharers) return buffers;
    for (const buffer of buffers) {
      const parts = sharers.ranks.map((_, rank) => this.#part(buffer, rank));
      sharers.allGatherSync(parts, parts[sharers.rank]!, { label });
    }
    return buffers;
  }

  #ownPart(buffer: Float32Array): Float32Array {
    return this.#part(buffer, this.#sharers?.rank ?? 0);
  }

  #part(buffer: Float32Array, rank: number): Float32Array {
    const { start, length } = shareOf(buffer.length, { rank, size: this.#sharers?.size ?? 1 });
    return buffer.subarray(start, start + length);
  }

  /** The label makes ranks that disagree on the number of microbatches fail at their first message. */
  #address(taker: PipelineAction) {
    const { ranks, chunks, microbatches } = this.#size;
    const place = taker.microbatch * ranks * chunks + taker.stage;
    return {
      tag: 2 * place + (taker.pass === "forward" ? 0 : 1),
      label: `for ${describeAction(taker)}, of ${microbatches} microbatches`,
    };
  }
}
