import assert from "node:assert/strict";
import { connectAll, failureOf } from "./common.js";

/** Blocks are so large that the allocator unmaps them, and a late access would be a crash. */
export async function swapForEver(context) {
  const world = await connectAll(context);
  const block = 10_000_000;
  const input = new Int32Array(block).fill(world.rank + 1);
  const output = new Int32Array(2 * block);
  await context.tell("swapping");
  return failureOf(async () => {
    for (;;) {
      if (context.args.sync) world.allGatherSingleSync(output, input);
      else await world.allGatherSingle(output, input);
      assert.equal(output.at(-1), 2);
    }
  });
}
