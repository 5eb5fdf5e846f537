// Lets a backend lack the methods that are newer than version 0.1.0, but not refuse one that it lists.
import { FIRST_CAPABILITIES } from "../../backend/capabilities.js";
import type { Method } from "../../backend/operation.js";
import { DistError } from "../../errors.js";
import type { Case, Trial } from "./trial.js";

// A group does not show its backends' capabilities, so core's refusals are known by their words.
const NO_METHOD =
  /^the backend .+ does not have the method \w+\. A newer|^no backend of this group serves|^\w+ makes its results on the host/;
const NO_MESSAGES = /^the backend .+ does not have \w+ (with a tag|from "any")\. A newer/;

/** The newer method that core refused, without asking the backend, if that is what `error` says. */
function lackingMethod(error: unknown): Method | undefined {
  if (!(error instanceof DistError))
    return error instanceof Error ? lackingMethod(error.cause) : undefined;
  if (error.code !== "ERR_DIST_UNSUPPORTED" || !(error.cause instanceof DistError)) return;
  if (NO_MESSAGES.test(error.cause.message)) return "messages";
  const method = error.message.split(" ", 1)[0] as Method;
  const isNewer = !(FIRST_CAPABILITIES.methods as readonly Method[]).includes(method);
  return isNewer && NO_METHOD.test(error.cause.message) ? method : undefined;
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
