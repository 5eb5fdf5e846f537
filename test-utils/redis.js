// Starts a real Redis server that lasts as long as the current test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { folderWith } from "./folder.js";
import { outsideProgram } from "./outside/index.js";
import { freePort } from "./ports.js";

/**
 * Resolves once the server accepts connections. `settings` are those of redis.conf, by name. With a
 * "tls-cert-file", the port speaks TLS.
 * @param {Record<string, string | number>} [settings]
 * @returns {Promise<{ port: number, url: string, kill: () => Promise<void> }>}
 */
export async function startRedis(settings = {}) {
  const port = Number(settings.port ?? (await freePort()));
  const isTls = "tls-cert-file" in settings;
  const ports = isTls ? { port: 0, "tls-port": port } : { port };
  const all = { bind: "127.0.0.1", save: "", dir: folderWith({}), ...ports, ...settings };
  const flags = Object.entries(all).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  const server = spawn(outsideProgram("redis-server"), flags, {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(server, "close");
  const kill = async () => {
    server.kill("SIGKILL");
    await closed;
  };
  onTestFinished(kill);

  let log = "";
  await new Promise((resolve, reject) => {
    server.stdout.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Ready to accept connections")) resolve(undefined);
    });
    closed.then(() => reject(new Error(`redis-server did not start:\n${log}`)), reject);
  });
  return { port, url: `${isTls ? "rediss" : "redis"}://127.0.0.1:${port}`, kill };
}
