// A rank that has only so many descriptors to spare as it starts. It prints how that ended.
import { closeSync, openSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { failureOf } from "./common.js";

const { spare, ...options } = JSON.parse(process.argv[2]);
const { stdout } = process;
const held = [];
await failureOf(() => {
  for (;;) held.push(openSync("/dev/null", "r"));
});
for (const descriptor of held.splice(0, spare)) closeSync(descriptor);

let group;
const failure = await failureOf(async () => {
  group = await initProcessGroup({ backend: glooTcp(), ...options });
});
await group?.abort();
stdout.write(JSON.stringify(failure));
