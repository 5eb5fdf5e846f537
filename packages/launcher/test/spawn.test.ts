// spawn(): results, errors and bad arguments.
import { pathToFileURL } from "node:url";
import { spawn } from "@rankwise/launcher";
import { describe, expect, test } from "vitest";
import { IDLE, script } from "./harness.js";

describe.each([false, true])("with threads: %s", (threads) => {
  test("every rank's function gets its rank and the arguments, and its result comes back", async () => {
    const module = script(`export default async (index, map, big) =>
    ({ index, rank, size: env.WORLD_SIZE, sum: map.get("x") + big, data: new Float32Array([rank]),
       text: [Buffer.from(map.get("text").toString().toUpperCase())] });`);
    const results = await spawn(pathToFileURL(module), {
      nprocs: 2,
      threads,
      args: [
        new Map([
          ["x", 1n],
          ["text", Buffer.from("hi")],
        ]),
        2n,
      ],
    });
    expect(results).toEqual(
      [0, 1].map((rank) => ({
        index: rank,
        rank,
        size: "2",
        sum: 3n,
        data: new Float32Array([rank]),
        text: [Buffer.from("HI")],
      })),
    );
  });

  test("it rejects with the failing rank's own error, while the others would run for ever", async () => {
    const module = script(`
    class WidgetError extends RangeError { name = "WidgetError"; code = "E_WIDGET"; retry = () => {}; }
    export default function explode() {
      if (rank === 1) throw new WidgetError("out of widgets", { cause: new Error("none made") });
      ${IDLE}
    }`);
    const error = await spawn(module, { nprocs: 2, threads }).catch((thrown) => thrown);
    expect(error).toMatchObject({
      name: "WidgetError",
      message: "out of widgets",
      code: "E_WIDGET",
      rank: 1,
    });
    expect(error.cause.message).toBe("none made");
    expect(error.stack).toMatch(/at explode .*worker\.mjs:5/);
  });

  test.each([
    ["export const main = 1;", /default export of .* is not a function/],
    ["export default () => () => {};", "could not be cloned"],
    ["export default () => process.exit(0);", "rank 0 exited before its function returned"],
    ["export default () => process.exit(3);", /rank 0 .* exited with code 3/],
    ["export default () => new Promise(() => {});", /rank 0 .* can never settle/],
    ["export default () => void setTimeout(() => { throw new Error('late'); });", "late"],
  ])("`%s` rejects", async (source, message) => {
    await expect(spawn(script(source), { nprocs: 1, threads })).rejects.toThrow(message);
  });
});

test("a process that is killed is named", async () => {
  const module = script("export default () => process.kill(process.pid, 'SIGKILL');");
  await expect(spawn(module, { nprocs: 1 })).rejects.toThrow(/rank 0 .* was killed by SIGKILL/);
});

test("bad arguments are refused before anything starts", async () => {
  const module = script("");
  await expect(spawn(module, { nprocs: 0 })).rejects.toThrow(
    "nprocs must be an integer above 0, not 0",
  );
  await expect(spawn(module)).rejects.toThrow("nprocs must be");
  await expect(spawn(module, { nprocs: 1, args: "x" })).rejects.toThrow("args must be an array");
  await expect(spawn(module, { nprocs: 1, args: [() => {}] })).rejects.toThrow(
    "could not be cloned",
  );
  await expect(spawn(module, { nprocs: 1, args: [() => {}], threads: true })).rejects.toThrow(
    "could not be cloned",
  );
  await expect(spawn(module, { nprocs: 1, threads: 4 })).rejects.toThrow(
    "threads must be true or false, not 4",
  );
  await expect(spawn(7, { nprocs: 1 })).rejects.toThrow("moduleUrl must be a file URL or a path");
  await expect(spawn("absent.js", { nprocs: 1 })).rejects.toThrow("cannot find the script");
});
