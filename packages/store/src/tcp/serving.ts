// Starts a TcpStore's server, whose code a client never loads.
import { once } from "node:events";
import { wrapError } from "../errors.js";
import { formatAddress } from "./connection.js";
import { packageFile } from "../runtime/package-file.js";

/** Where a server listens, and the secret that it asks of its clients. */
export interface ServerOptions {
  host: string;
  port: number;
  token: string | undefined;
}

/** A server that is listening. */
export interface StoreServer {
  address: string;
  port: number;
  stop: () => Promise<void>;
}

export type ServerReport = Omit<StoreServer, "stop"> | { error: Error; details: object };

const cannotListen = (options: ServerOptions, cause: unknown) =>
  wrapError("ERR_STORE_CONNECTION", `Cannot listen on ${formatAddress(options)}`, cause);

/**
 * Serves a `TcpStore` on this thread, which starts far sooner than `TcpStore.listen`. It is for a
 * process whose event loop never blocks.
 */
export async function serveStore(options: ServerOptions): Promise<StoreServer> {
  const { serve } = await import("./server.js");
  return serve(options).catch((cause: unknown) => {
    throw cannotListen(options, cause);
  });
}

/** The same on a thread of its own, which serves even while its owner's event loop is blocked. */
export async function serveOnThread(options: ServerOptions): Promise<StoreServer> {
  const { Worker } = await import("node:worker_threads");
  const entry = packageFile("@rankwise/store", import.meta.url, "dist/tcp/server-main.js");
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
    throw cannotListen(options, Object.assign(report.error, report.details));
  }
  // Clients see a crash as a lost server; this is the only place that can tell why.
  worker.on("error", (error) => process.emitWarning(error));
  worker.unref();
  return {
    ...report,
    async stop() {
      worker.ref();
      worker.postMessage("stop");
      await exited;
    },
  };
}
