import { drawSchedule, pipelineSchedule } from "@rankwise/autograd";
import { describe, expect, test } from "vitest";

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const sizes = (chunkCounts) =>
  range(1, 5).flatMap((ranks) =>
    chunkCounts.flatMap((chunks) =>
      [1, 2, 3, 4, 7, 10].map((microbatches) => ({ ranks, chunks, microbatches })),
    ),
  );

/** The most forwards of one rank that wait for their backwards at one time. */
function mostInFlight(actions) {
  let held = 0;
  return Math.max(...actions.map(({ pass }) => (held += pass === "forward" ? 1 : -1)));
}

/** In forward passes of one stage, read off the drawing. */
function duration(name, size) {
  const [line] = drawSchedule(pipelineSchedule(name, size)).split("\n");
  return line.split("  ").slice(1).join("  ").length / 2;
}

// Drawing a schedule plays it through, and throws unless it is complete and free of deadlock.
test.each([
  ["none", [1, 2]],
  ["gpipe", [1, 2]],
  ["1f1b", [1]],
  ["interleaved", [1, 2, 3]],
])("%s is sound at every size", (name, chunkCounts) => {
  for (const size of sizes(chunkCounts)) {
    const schedule = pipelineSchedule(name, size);
    expect(schedule.flat()).toHaveLength(2 * size.ranks * size.chunks * size.microbatches);
    expect(drawSchedule(schedule).split("\n")).toHaveLength(size.ranks * size.chunks);
    expect(JSON.parse(JSON.stringify(schedule))).toEqual(schedule);
  }
});

test("1F1B holds no more microbatches than there are stages ahead, and GPipe holds all", () => {
  for (const size of sizes([1])) {
    const { ranks, microbatches } = size;
    const held = (name) => pipelineSchedule(name, size).map(mostInFlight);
    expect(held("1f1b")).toEqual(range(1, ranks).map((n) => Math.min(ranks + 1 - n, microbatches)));
    expect(held("gpipe")).toEqual(Array(ranks).fill(microbatches));
    expect(held("none")).toEqual(Array(ranks).fill(1));
  }
});

test("a rank idles for ranks - 1 stage passes, which interleaving makes shorter", () => {
  const size = { ranks: 4, chunks: 1, microbatches: 8 };
  expect(duration("gpipe", size)).toBe(3 * (8 + 3));
  expect(duration("1f1b", size)).toBe(3 * (8 + 3));
  expect(duration("interleaved", { ...size, chunks: 2 })).toBe(3 * (2 * 8 + 3));
  expect(duration("none", size)).toBe(3 * 8 * 4);
});

test("a drawing", () => {
  expect(drawSchedule(pipelineSchedule("1f1b", { ranks: 2, chunks: 1, microbatches: 3 }))).toBe(
    "rank 0, stage 0  F0F1· · B0──F2B1──· B2──\nrank 1, stage 1  · F0B0──F1B1──F2B2──· ·",
  );
});

describe("refusals", () => {
  const size = { ranks: 2, chunks: 1, microbatches: 2 };
  const [first, second] = pipelineSchedule("gpipe", size);

  test.each([
    ["zigzag", size, "the schedule must be one of"],
    ["1f1b", { ...size, chunks: 2 }, 'use "interleaved"'],
    ["gpipe", { ...size, ranks: 0 }, "ranks must be an integer of at least 1"],
  ])("%s at %o", (name, wrong, message) => {
    expect(() => pipelineSchedule(name, wrong)).toThrow(message);
  });

  test.each([
    [[first.slice(1), second], "lacks the forward of microbatch 0 through stage 0"],
    [[[...first, first[0]], second], "repeats or does not own the forward of microbatch 0"],
    [[pipelineSchedule("none", size)[0], second], "deadlocks: rank 0 cannot start the backward"],
  ])("a broken schedule %#", (schedule, message) => {
    expect(() => drawSchedule(schedule)).toThrow(message);
  });
});
