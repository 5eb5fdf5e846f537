// A child of main.js: runs the seeds that it is given, and sends the result of each.
import { register } from "node:module";

register("./hooks.js", import.meta.url);
const { CHECKS } = await import("./checks.js");
const { Job } = await import("./job.js");
const { makeSchedule } = await import("./schedule.js");

const { first, count, size } = JSON.parse(process.argv[2]);
// Taking stack traces would be a good part of a run.
if (!process.env.TRACE) Error.stackTraceLimit = 0;

let job;
process.on("uncaughtException", (error) => job.uncaught.push(error));
// The packages' exit listeners are for the simulated processes, and the engines are gone.
process.on("exit", () => process.reallyExit(process.exitCode));

process.send("loaded");
for (let seed = first; seed < first + count; seed++) {
  job = new Job(makeSchedule(seed, size));
  await job.run().catch((error) => {
    console.log(error);
    process.exit(1);
  });
  const broken = {};
  for (const [name, check] of Object.entries(CHECKS)) {
    const [example] = check(job);
    if (example) broken[name] = example;
  }
  const memberships = job.workers.flatMap((worker) => worker.memberships);
  const countGroups = (way) =>
    new Set(memberships.filter(({ how }) => how === way).map(({ id }) => id)).size;
  const counts = {
    faults: job.schedule.faults.length,
    shrinks: countGroups("shrink"),
    grows: countGroups("grow"),
  };
  await new Promise((sent) => process.send({ seed, digest: job.digest, broken, counts }, sent));
}
process.exit(0);
