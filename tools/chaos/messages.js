// What a rank or a newcomer says to round.js.
import { once } from "node:events";

/** @import { DistError } from "@rankwise/core" */
/** @import { Report } from "./rank.js" */
/**
 * @typedef {"ready" | "fault" | "healed" | "stall" | "joined" | "is anyone awaited" | "report"} Topic
 */
/**
 * @typedef {object} ErrorReport
 * @property {DistError["code"]} code
 * @property {readonly number[]} worldRanks
 * @property {string} message
 * @property {string | undefined} cause The cause's message.
 */

/** @type {(topic: Topic, value?: Report) => Promise<unknown>} */
export const tell = (topic, value) =>
  new Promise((resolve) => process.send?.([topic, value], resolve));

/**
 * Resolves to the reply.
 * @type {(topic: Topic, value?: Report) => Promise<unknown>}
 */
export async function ask(topic, value) {
  const [[answer]] = await Promise.all([once(process, "message"), tell(topic, value)]);
  return answer;
}

/** @type {(error: DistError) => ErrorReport} */
export const describeError = ({ code, worldRanks, message, cause }) => ({
  code,
  worldRanks,
  message,
  cause: cause instanceof Error ? cause.message : undefined,
});
