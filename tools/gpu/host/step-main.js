// The program of a StepProcess: it runs the step that it is sent, and reports each case as it ends.
import { once } from "node:events";
import { messageOf } from "../../narrow.js";
import { SUITES } from "./suites.js";

/** @import { Message } from "./step-process.js" */
/** @import { Step } from "./steps.js" */

/** @type {(message: Message) => void} */
const send = (message) => void process.send?.(message, () => {});

// SIGTERM is meant for the ranks. This process stays, to say what they had printed.
process.on("SIGTERM", () => {});
// No rank may outlive the supervisor, however that ends.
process.on("disconnect", () => process.kill(-process.pid, "SIGKILL"));

const [step] = /** @type {[Step]} */ (await once(process, "message"));
try {
  await SUITES[step.suite](step, (...results) => send({ results }));
  send({});
} catch (error) {
  send({ error: messageOf(error) });
}
