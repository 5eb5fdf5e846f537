// A deep value arrives whole, or is refused by its sender with the group usable.
import { serialize } from "node:v8";
import { expect, test } from "vitest";
import { openGroup, solo } from "../solo-backend.js";
import { deepestByKind, nested } from "./nesting.js";

test("1,300 levels of any kind arrive, and so does whatever deeper is not refused", async () => {
  expect(Math.min(...Object.values(await deepestByKind()))).toBeGreaterThanOrEqual(1300);
});

test.each([2500, 100_000])("%i levels are refused before anything is sent", async (depth) => {
  const backend = solo();
  const group = await openGroup(backend);
  await expect(group.sendObject([new Float32Array(3), nested(depth)], 0)).rejects.toMatchObject({
    code: "ERR_DIST_INVALID_ARGUMENT",
    message: expect.stringContaining("nested too deeply for the stack. Keep it within 1300 levels"),
  });
  expect(backend.log).toEqual([]);
  expect(await group.allGatherObject("next")).toEqual(["next"]);
  await group.close();
});

test("a large value keeps its cycles and shared arrays, and its getters run once", async () => {
  const group = await openGroup();
  const weights = new Float64Array(10_000).fill(0.5);
  let reads = 0;
  const value = {
    weights: [weights, weights],
    get self() {
      reads++;
      return this;
    },
  };
  const copy = await group.broadcastObject(value, 0);
  expect(reads).toBe(1);
  expect(copy.self).toBe(copy);
  expect(copy.weights[0]).toBe(copy.weights[1]);
  expect(copy.weights[0]).toEqual(weights);
  await group.close();
});

test("a receiver that cannot read a value says so, in both twins", async () => {
  // What a sender with a larger stack would let through.
  const intercept = ({ receives }) => receives && (receives[0].bytes = serialize(nested(2500)));
  const group = await openGroup(solo({ intercept }));
  const unreadable = expect.objectContaining({
    code: "ERR_DIST_UNREADABLE",
    message: expect.stringContaining("a value arrived, but cannot be read: it is nested too deep"),
  });
  expect(() => group.recvObjectSync(0)).toThrow(unreadable);
  await expect(group.recvObject(0)).rejects.toEqual(unreadable);
  await expect(group.broadcastObject(0, 0)).rejects.toEqual(unreadable);
  await group.barrier();
  await group.close();
});
