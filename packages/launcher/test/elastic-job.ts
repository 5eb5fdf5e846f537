// Runs `fixtures/elastic.js` under one launcher or several.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "rankwise-test-utils/ports";
import { fixture, launch, tempDir } from "./harness.js";

export async function elasticJob(shared, env = {}) {
  const done = join(tempDir(), "done");
  const flags = `--master-port ${await freePort()} ${shared}`;
  return {
    node: (own = "") =>
      launch(`${flags} ${own}`, fixture("elastic.js"), { env: { ...env, DONE: done } }),
    finish: (suffix = "") => writeFileSync(done + suffix, ""),
  };
}

export const inGroupOf = (size) => (record) => record.size === size;
export const isDone = (record) => record.isDone;
export const pidsOf = (records) => records.map(({ pid }) => pid);
