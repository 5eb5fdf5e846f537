import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { microbatchesOf } from "../batches.ts";
import { readOptions, UsageError } from "../options.ts";
import { loadText } from "../text.ts";

const read = (flags, ranks) => readOptions(flags.split(" "), ranks);

test.each([
  [3, "--tp 2", "--tp 2 × --pp 1 × --dp 1 is 2 ranks, but the world has 3"],
  [3, "--tp 3", "--tp 3 does not divide --heads 4"],
  [1, "--hidden 30", "--heads 4 does not divide --hidden 30"],
  [4, "--pp 4 --schedule interleaved", "--pp 4 × --chunks 2 is 8 stages, more than --layers 4"],
  [2, "--pp 2 --chunks 2", "1f1b takes 1 stage per rank, not --chunks 2"],
  [4, "--batch 3", "--dp 4 is more replicas than the samples of --batch 3"],
  [2, "--tp 2 --sequence-parallel --sequence 7", "--tp 2 does not divide --sequence 7"],
  [2, "--tp 2 --sequence-parallel --sequence 6 --model encdec", "the decoder's 3 characters"],
  [2, "--tp 2 --sequence-parallel --scatter-gather", "cannot go together"],
  [1, "--model encdec --layers 1", "needs 2 layers"],
  [1, "--model t5", '--model must be one of gpt, bert, encdec, but is "t5"'],
  [1, "--steps 1.5", '--steps must be a whole number of at least 0, but is "1.5"'],
  [1, "--step 1", "Unknown option '--step'"],
])("%i ranks refuse %s", (ranks, flags, message) => {
  expect(() => read(flags, ranks)).toThrow(UsageError);
  expect(() => read(flags, ranks)).toThrow(message);
});

test("replicas fill the world, and dropout is off", () => {
  expect(read("--tp 2", 6)).toMatchObject({ dp: 3, dropout: 0 });
});

const alone = { rank: 0, broadcastObject: (value) => value };

test.each([
  ["--data /no/such/file", "cannot read /no/such/file"],
  ["--data /dev/null", "the text has 0 characters, but a sample of --sequence 32 takes 33"],
])("%s is refused", async (flags, message) => {
  await expect(loadText(alone, read(flags, 1))).rejects.toThrow(message);
});

function loadBytes(bytes) {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-text-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const data = join(folder, "data.txt");
  writeFileSync(data, bytes);
  return loadText(alone, { ...read("--sequence 2", 1), data });
}

test.each([
  ["UTF-16", Buffer.from("\ufeffcafe", "utf16le")],
  ["UTF-16 without a byte order mark", Buffer.from("cafe", "utf16le")],
  ["big-endian UTF-16", Buffer.from("cafe", "utf16le").swap16()],
  ["Latin-1", Buffer.from("café", "latin1")],
])("data in %s is refused", async (_, bytes) => {
  await expect(loadBytes(bytes)).rejects.toThrow(/cannot read .*data.txt as UTF-8 text/);
});

test("the byte order mark of UTF-8 is no character of the text", async () => {
  expect((await loadBytes("\ufeffcafé")).characters).toEqual(["a", "c", "f", "é"]);
});

test.each(["gpt", "bert", "encdec"])(
  "the global batch of %s is the same at any layout",
  (model) => {
    const text = { ids: Int32Array.from({ length: 500 }, (_, index) => index), specialToken: 500 };
    const rows = (dp, microbatches) => {
      const options = read(`--model ${model} --microbatches ${microbatches}`, dp);
      const replicas = Array.from({ length: dp }, (_, rank) =>
        microbatchesOf(1, rank, text, options),
      );
      return replicas.flat().flatMap((batch) => batch.rows);
    };
    expect(new Set(rows(1, 1).map(({ tokens }) => tokens.join())).size).toBeGreaterThan(12);
    expect(rows(3, 4)).toEqual(rows(1, 1));
    expect(rows(16, 4)).toEqual(rows(1, 1));
  },
);
