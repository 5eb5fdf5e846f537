// The test's own process as a group of one, and folders that last as long as a test.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { afterAll, onTestFinished } from "vitest";

await tf.setBackend("wasm");
export const alone = await initProcessGroup({ backend: glooTcp() });
export const mesh = { pp: alone, tp: alone };
afterAll(() => alone.close());

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-checkpoint-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}
