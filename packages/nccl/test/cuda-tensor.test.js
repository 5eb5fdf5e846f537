// CudaTensor, on the doubles.
import { expect, test } from "vitest";
import { CHECKS } from "./ranks/tensors.js";
import { run } from "./run.js";

const [outcomes] = await run("tensors", {
  size: 1,
  execArgv: ["--expose-gc"],
  env: { LOCAL_RANK: "2", DOUBLE_GPU_MIB: "400" },
});

test.each(Object.keys(CHECKS))("a CudaTensor %s", (name) => {
  expect(outcomes[name]).toBe("ok");
});
