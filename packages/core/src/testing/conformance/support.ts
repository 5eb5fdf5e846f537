// Lets a backend lack the methods that are newer than version 0.1.0, but not refuse one that it lists.
import { FIRST_CAPABILITIES, MissingMethod } from "../../backend/capabilities.js";
import type { Method } from "../../backend/operation.js";
import type { Case, Trial } from "./trial.js";

/** The newer method that core refused, if that is what `error` comes from. */
function lackingMethod(error: unknown): Method | undefined {
  if (!(error instanceof MissingMethod))
    return error instanceof Error ? lackingMethod(error.cause) : undefined;
  const isNewer = !(FIRST_CAPABILITIES.methods as readonly Method[]).includes(error.method);
  return isNewer ? error.method : undefined;
}

/**
 * Runs a case, and gives the method whose lack ended it, if one did. So that the ranks stay in step,
 * each must call a newer method before it sends anything else.
 */
export async function runIfSupported(trial: Trial, run: Case): Promise<Method | undefined> {
  try {
    await run(trial);
    return undefined;
  } catch (error) {
    const method = lackingMethod(error);
    if (!method) throw error;
    await trial.checkUsableAfterRefusal(method);
    return method;
  }
}
