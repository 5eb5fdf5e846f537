// Every model at every layout trains as it does in one process.
import { describe, expect, test } from "vitest";
import {
  expectSameLosses,
  expectSameRun,
  launch,
  launchForLosses,
  TINY,
  useRanks,
} from "./runs.js";

const LAYOUTS = [
  "--tp 2",
  "--tp 2 --sequence-parallel",
  "--pp 2 --schedule gpipe",
  "--pp 2 --schedule 1f1b",
  "--pp 2 --schedule interleaved",
  "--pp 4",
  "--tp 2 --pp 2",
  "--tp 2 --pp 2 --sequence-parallel",
  "--tp 2 --pp 2 --scatter-gather",
  "--dp 2 --tp 2 --pp 2",
];
const MATRIX = { gpt: LAYOUTS, bert: LAYOUTS, encdec: [...LAYOUTS, "--tp 2 --pp 4"] };

/** A tiny model's time goes by the operation, so ranks that share layers get fewer microbatches. */
const flagsOf = (model, layout = "") =>
  `--model ${model} --steps 20 --microbatches ${layout.includes("--tp") ? 2 : 4} ${layout}`.trim();

const run = useRanks(8);

describe.each(Object.keys(MATRIX))("%s", (model) => {
  test("learns in one process", async () => {
    const [{ losses }] = await run(flagsOf(model));
    expect(losses).toHaveLength(20);
    expect(Math.min(...losses.slice(-3))).toBeLessThan(losses[0] - 0.3);
  });

  test.each(MATRIX[model])("%s", async (layout) => {
    expectSameRun(await run(flagsOf(model, layout)), await run(flagsOf(model)));
  });
});

describe("through rankwise run", () => {
  test("the encoder-decoder, interleaved, with sequence parallelism and recomputation", async () => {
    const layout =
      "--tp 2 --pp 2 --dp 1 --sequence-parallel --schedule interleaved --checkpoint-activations";
    const losses = await launchForLosses(4, [...TINY, ...flagsOf("encdec", layout).split(" ")]);
    expectSameLosses(losses, (await run(flagsOf("encdec")))[0].losses);
  });

  test("the default model trains on the docs, and writes text", async () => {
    const { failed, stdout, stderr } = await launch(2, ["--pp", "2", "--steps", "5"]);
    expect(failed, stderr).toBe(false);
    const losses = [...stdout.matchAll(/step \d+ +loss (\S+)/g)].map(([, loss]) => Number(loss));
    expect(losses).toHaveLength(5);
    expect(losses[4]).toBeLessThan(losses[0]);
    expect(stdout.split("The model continues the text:")[1].length).toBeGreaterThan(200);
  });

  test("a layout that does not fit the world is refused once, without a stack", async () => {
    const { failed, stdout, stderr } = await launch(2, ["--tp", "2", "--pp", "2", "--json"]);
    expect({ failed, stdout }).toEqual({ failed: true, stdout: "" });
    expect(stderr).toContain("--tp 2 × --pp 2 × --dp 1 is 4 ranks, but the world has 2");
    expect(stderr).not.toContain("    at ");
  });
});
