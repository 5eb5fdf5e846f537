// The k-means example's GPU mode, with the real NVRTC, on the doubles of the driver and of NCCL.
import { join } from "node:path";
import { expect, test } from "vitest";
import { doublesEnv } from "rankwise-test-utils/nccl-doubles";
import { outsidePrefix } from "rankwise-test-utils/outside";
import { resultIn, run } from "./run.js";

// Few clusters, since the doubles interpret each kernel.
const FLAGS = ["--clusters=3", "--rounds=3"];

const env = {
  ...(await doublesEnv()),
  RANKWISE_NVRTC_LIBRARY: join(outsidePrefix("cuda"), "lib", "libnvrtc.so.12"),
  NODE_OPTIONS: `--import=${new URL("count-copies.js", import.meta.url).href}`,
};
const onCpu = resultIn(await run(1, FLAGS));

test.each([1, 2])("%i GPU(s) give the CPU's result, and keep the data", async (ranks) => {
  const output = await run(ranks, [...FLAGS, "--gpu"], env);
  expect(resultIn(output)).toBe(onCpu);

  // Pixels, labels, assignments and centroids go up. Each round's totals come down, and at the end
  // the centroids and label counts.
  const digits = 10_000 / ranks;
  const uploads = [digits * 784, digits, digits * 4, 3 * 784];
  const downloads = [16, 16, 16, 3 * 784, 3 * 10 * 4];
  const copies = Array.from(output.stderr.matchAll(/copies (.*)/g), ([, json]) => JSON.parse(json));
  expect(copies).toEqual(Array.from({ length: ranks }, () => ({ uploads, downloads })));
});
