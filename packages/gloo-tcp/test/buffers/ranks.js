// Runs every scenario on a sub-group, and gives the results by name.
import { on } from "../conformance/ranks.js";
import * as scenarios from "rankwise-test-utils/buffers/scenarios";

export default async function everyScenario({ args: transport }) {
  const run = async (world) => {
    const group = await world.newGroup([0, 1]);
    const results = {};
    for (const [name, scenario] of Object.entries(scenarios))
      results[name] = await scenario(group, world);
    return results;
  };
  return on(transport, run);
}
