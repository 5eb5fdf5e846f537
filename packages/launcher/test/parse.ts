// Parses the command line of `rankwise run` within the test's own process.
import { Command } from "commander";
import { vi } from "vitest";
import { addRunFlags } from "../lib/cli/flags.js";
import { jobConfig } from "../lib/cli/job-config.js";

function withVariables(env, action) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    return action();
  } finally {
    vi.unstubAllEnvs();
  }
}

export const parseFlags = (words, env = {}) =>
  withVariables(env, () =>
    addRunFlags(new Command().exitOverride().configureOutput({ writeErr() {} }))
      .argument("[words...]")
      .passThroughOptions()
      .parse(words, { from: "user" }),
  );

export function parseJob(words, env = {}) {
  const command = parseFlags(words, env);
  const [script, ...args] = command.args;
  return withVariables(env, () => jobConfig(script, args, command.opts()));
}
