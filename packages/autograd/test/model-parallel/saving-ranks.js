// Ranks that save the small model, and may die while they do.
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { saveCheckpoint } from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { trainedState, update } from "./saved-model.js";

/** Kills this process in place of its call of `method` on a matching path. A write gets half done. */
function dieAt({ method, pattern }) {
  const original = fs[method];
  fs[method] = async (path, ...args) => {
    if (!pattern.test(path)) return original(path, ...args);
    if (method === "writeFile") {
      const bytes = Buffer.concat(args[0]);
      await original(path, bytes.subarray(0, bytes.length / 2));
    }
    process.kill(process.pid, "SIGKILL");
    return new Promise(() => {});
  };
  syncBuiltinESMExports();
}

/** Saves step 1. Given a `death`, it then tries to save step 2. */
export default async function ({ args: { folder, layout, death } }) {
  await tf.setBackend("wasm");
  const world = await initProcessGroup({ backend: glooTcp() });
  const state = trainedState(await world.mesh(layout));
  await saveCheckpoint(world, folder, { ...state, metadata: { step: 1 } });
  if (death) {
    update(state);
    if (death.rank === world.rank) dieAt(death);
    await saveCheckpoint(world, folder, { ...state, metadata: { step: 2 } });
  }
  await world.close();
}
