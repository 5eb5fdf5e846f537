// The limit on an object's size, told from its length alone.
import { expect, test } from "vitest";
import { planObjects } from "../dist/plan/objects.js";

const plan = (length) => () => planObjects({ sends: [{ peer: 0, bytes: { length } }] });

test("an object that no control message can hold is refused", () => {
  expect(plan(4095 * 2 ** 20)).not.toThrow();
  expect(plan(2 ** 32)).toThrow(expect.objectContaining({ code: "ERR_DIST_UNSUPPORTED" }));
});
