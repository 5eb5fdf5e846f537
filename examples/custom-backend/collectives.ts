// Every collective as one round, in which each rank sends each rank a list of blocks of bytes.
import { DTYPE_BYTES, pack, unpack } from "@rankwise/core/backend";
import { reduce } from "./reduce.ts";

const isReduction = ({ method }) => /reduce/i.test(method);
const bytesIn = ({ count, dtype }) => count * DTYPE_BYTES[dtype];

/** The length in bytes of each rank's block of a `…Single` method's tensor. */
const blockLengths = ({ count, dtype }, splits, size) =>
  (splits ?? Array(size).fill(count / size)).map((elements) => elements * DTYPE_BYTES[dtype]);

/** By rank, the blocks to send it. */
export function outgoing({ method, inputs, inputSplits, root }, size) {
  const blocks = inputs.map(pack);
  const byRank = (blocksFor) => Array.from({ length: size }, (_, rank) => blocksFor(rank));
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
export function expectedLengths(operation, from, size) {
  const { method, outputs, outputSplits, root } = operation;
  if (isReduction(operation)) return outputs.map(bytesIn);
  if (method === "broadcast" || method === "scatter") {
    return from === root ? outputs.map(bytesIn) : [];
  }
  if (method.endsWith("Single")) return [blockLengths(outputs[0], outputSplits, size)[from]];
  return outputs.slice(from, from + 1).map(bytesIn);
}

/** Fills the outputs from each rank's `{ blocks, factor }`. */
export function deliver(operation, messages) {
  const factors = messages.map(({ factor }) => factor);
  const all = messages.flatMap(({ blocks }) => blocks);
  operation.outputs.forEach((output, index) => {
    if (isReduction(operation)) {
      const terms = messages.map(({ blocks }) => blocks[index]);
      unpack(reduce(operation, terms, factors), output);
    } else {
      unpack(operation.method.endsWith("Single") ? Buffer.concat(all) : all[index], output);
    }
  });
}
