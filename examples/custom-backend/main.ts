// Runs the conformance suite on the example backend:
//   npx rankwise run --nproc-per-node 2 examples/custom-backend/main.ts
import { initProcessGroup } from "@rankwise/core";
import { runConformance } from "@rankwise/core/testing";
import { files } from "./backend.ts";

const world = await initProcessGroup({ backend: files(), timeoutMs: 60_000 });
const results = await runConformance(world);
await world.close();

const failed = results.filter(({ faults }) => faults.length > 0);
for (const { name, faults } of failed) console.error(`${name}: ${faults.join("; ")}`);
const lacking = new Set(results.flatMap(({ lacks }) => lacks ?? []));
console.log(`${results.length - failed.length} of ${results.length} cases passed`);
console.log(`Newer methods that it lacks: ${[...lacking].join(", ")}`);
if (failed.length > 0) process.exitCode = 1;
