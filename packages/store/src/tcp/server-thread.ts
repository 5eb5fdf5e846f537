// Starts and stops the server's thread, which serves even while its owner's event loop is blocked.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { packageFile } from "../runtime/package-file.js";

export interface ServerOptions {
  host: string;
  port: number;
  token: string | undefined;
}

export type ServerReport = { address: AddressInfo } | { error: Error; details: object };

export interface ServerThread {
  address: AddressInfo;
  stop(): Promise<void>;
}

/** Rejects with the system's error if the address cannot be listened on. */
export async function startServer(options: ServerOptions): Promise<ServerThread> {
  const { Worker } = await import("node:worker_threads");
  // The build makes that of server.ts, and puts it beside the file that this code ends up in.
  const entry = packageFile("@rankwise/store", import.meta.url, "server.cjs");
  const worker = new Worker(entry, {
    workerData: options,
    // The owner's loaders, debugger flags and output streams are of no use here, and cost time.
    execArgv: [],
    env: {},
    stdout: true,
    stderr: true,
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  });
  const exited = new Promise((resolve) => worker.once("exit", resolve));
  const [report] = (await once(worker, "message")) as [ServerReport];
  if ("error" in report) {
    await exited;
    throw Object.assign(report.error, report.details);
  }
  // Clients see a crash as a lost server; this is the only place that can tell why.
  worker.on("error", (error) => process.emitWarning(error));
  worker.unref();
  return {
    address: report.address,
    async stop() {
      worker.ref();
      worker.postMessage("stop");
      await exited;
    },
  };
}
