// Every collective as one round, in which each rank sends each rank a list of blocks of bytes.
import { DTYPE_BYTES, pack, unpack } from "@rankwise/core/backend";
import type { Collective, View } from "@rankwise/core/backend";
import type { DataMessage } from "./message.ts";
import { reduce } from "./reduce.ts";

const isReduction = ({ method }: Collective): boolean => /reduce/i.test(method);
const bytesIn = ({ count, dtype }: View): number => count * DTYPE_BYTES[dtype];

/** The length in bytes of each rank's block of a `…Single` method's tensor. */
function blockLengths(view: View, splits: readonly number[] | undefined, size: number): number[] {
  const counts = splits ?? Array<number>(size).fill(view.count / size);
  return counts.map((count) => count * DTYPE_BYTES[view.dtype]);
}

/** The blocks to send to each rank. */
export function outgoingBlocks(operation: Collective, size: number): Uint8Array[][] {
  const { method, inputs, inputSplits, root } = operation;
  const blocks = inputs.map(pack);
  const byRank = (blocksFor: (rank: number) => Uint8Array[]) =>
    Array.from({ length: size }, (_, rank) => blocksFor(rank));
  switch (method) {
    case "reduce":
    case "gather":
      return byRank((rank) => (rank === root ? blocks : []));
    case "broadcast":
      return byRank((rank) => (rank === root ? [] : blocks));
    case "scatter":
    case "reduceScatter":
    case "allToAll":
      return byRank((rank) => blocks.slice(rank, rank + 1));
    case "reduceScatterSingle":
    case "allToAllSingle": {
      let end = 0;
      const lengths = blockLengths(inputs[0], inputSplits, size);
      return lengths.map((length) => [blocks[0].subarray(end, (end += length))]);
    }
    default:
      return byRank(() => blocks);
  }
}

/** The lengths in bytes of the blocks that rank `from` must have sent, to fill the outputs. */
export function expectedLengths(operation: Collective, from: number, size: number): number[] {
  const { method, outputs, outputSplits, root } = operation;
  if (isReduction(operation)) return outputs.map(bytesIn);
  if (method === "broadcast" || method === "scatter") {
    return from === root ? outputs.map(bytesIn) : [];
  }
  if (method.endsWith("Single")) return [blockLengths(outputs[0], outputSplits, size)[from]];
  return outputs.slice(from, from + 1).map(bytesIn);
}

/** Fills the outputs from one message per rank, in rank order. */
export function writeOutputs(operation: Collective, messages: DataMessage[]): void {
  const all = messages.flatMap(({ blocks }) => blocks);
  operation.outputs.forEach((output, index) => {
    if (isReduction(operation)) {
      const operands = messages.map(({ blocks, factor = 1 }) => ({ bytes: blocks[index], factor }));
      unpack(reduce(operation, operands), output);
    } else {
      unpack(operation.method.endsWith("Single") ? Buffer.concat(all) : all[index], output);
    }
  });
}
