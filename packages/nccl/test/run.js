// Starts ranks on the doubles.
import { FAILURE_CASES, runRanks, startRanks } from "@rankwise/core/testing";
import { doublesEnv } from "rankwise-test-utils/nccl-doubles";

/** The cases that shrink after a freeze or a kill first check all that the plain ones do. */
export const DISTINCT_FAILURES = FAILURE_CASES.filter((name) => !/^(freeze|kill)/.test(name));

async function resolve(module, { env, ...options }) {
  const doubles = await doublesEnv();
  const envOf = (rank) => ({ ...doubles, ...(typeof env === "function" ? env(rank) : env) });
  return [new URL(`ranks/${module}.js`, import.meta.url), { ...options, env: envOf }];
}

export const run = async (module, options) => runRanks(...(await resolve(module, options)));

export const start = async (module, options) => startRanks(...(await resolve(module, options)));

/**
 * Runs all of a module's scenarios in one job, since starting processes is what takes time. Gives a
 * function from a scenario's name to each rank's result.
 */
export function scenarios(module, options) {
  let job;
  return async (name) => {
    job ??= run("scenarios", {
      execArgv: ["--expose-gc"],
      ...options,
      args: { module, ...options.args },
    });
    return (await job).map((results) => {
      if (results[name].crash) throw new Error(results[name].crash);
      return results[name].value;
    });
  };
}
