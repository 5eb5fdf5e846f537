// The ranks of the float64 tests, which load no framework.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { gradientCases } from "./cases.js";
import { float64Framework } from "./float64.js";
import { differentiate, runGradientSuite } from "./suite.js";

export async function suite({ args: backendOptions }) {
  const world = await initProcessGroup({ backend: glooTcp(backendOptions), timeoutMs: 60_000 });
  const results = await runGradientSuite(world);
  await world.close();
  return results;
}

export async function derivatives({ args: names }) {
  const world = await initProcessGroup({ backend: glooTcp() });
  const cases = gradientCases(world.size);
  const results = names.map((name) => [
    name,
    differentiate(float64Framework(), world, cases[name]),
  ]);
  await world.close();
  return Object.fromEntries(results);
}
