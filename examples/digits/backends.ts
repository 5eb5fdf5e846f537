// The TensorFlow.js backends that the example runs on, each with a function that selects it.
import { availableParallelism } from "node:os";
import util from "node:util";
import { patchWasmBackend } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";

async function useWasm(): Promise<void> {
  await tf.setBackend("wasm");
  patchWasmBackend();
}

async function useTfjsNode(): Promise<void> {
  // Without this, every rank would start a thread for each of the host's cores.
  const share = Math.floor(availableParallelism() / Number(process.env.LOCAL_WORLD_SIZE ?? 1));
  process.env.TF_NUM_INTRAOP_THREADS ??= `${Math.max(1, share)}`;
  // tfjs-node calls this function, which Node 23 removed.
  util.isNullOrUndefined ??= (x: unknown) => x === null || x === undefined;
  try {
    await import("@tensorflow/tfjs-node");
  } catch (cause) {
    const advice = "See docs/tfjs-node.md for how to install it, or use --backend wasm";
    throw new Error(`--backend node needs @tensorflow/tfjs-node, which did not load. ${advice}`, {
      cause,
    });
  }
  if (!(await tf.setBackend("tensorflow"))) throw new Error("tfjs-node's backend did not start");
}

export const BACKENDS = { wasm: useWasm, node: useTfjsNode };
