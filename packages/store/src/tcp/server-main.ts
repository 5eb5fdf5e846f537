// The entry point of a server's own thread: serves until its owner says to stop.
import { parentPort, workerData } from "node:worker_threads";
import { serve } from "./server.js";
import type { ServerOptions, ServerReport } from "./serving.js";

const owner = parentPort!;
const report = (message: ServerReport) => owner.postMessage(message);

serve(workerData as ServerOptions).then(
  ({ address, port, stop }) => {
    report({ address, port });
    owner.once("message", () => void stop());
  },
  // Cloning an error drops its code and the like, so those travel beside it.
  (error: Error) => report({ error, details: Object.fromEntries(Object.entries(error)) }),
);
