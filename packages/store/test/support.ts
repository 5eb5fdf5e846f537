// What this package's tests share: cleanup, child processes and raw sockets.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

export async function closedAfterTest(opening) {
  const store = await opening;
  onTestFinished(() => store.close());
  return store;
}

export function scratchFile() {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "store");
}

/** The error that `promise` rejects with. */
export const failureOf = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`expected a rejection, but got ${value}`)),
    (error) => error,
  );

export const codeOf = async (promise) => (await failureOf(promise)).code;

/** Starts a program that ends with the test. `line()` gives the next line that it prints. */
export function start(program, args, options = {}) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], ...options });
  const exited = once(child, "exit").then(([code]) => code);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  onTestFinished(kill);
  return { child, exited, kill, line: async () => (await lines.next()).value };
}

/** Node's arguments for running `source` with the stores in scope. */
export function nodeArguments(source, entry = new URL("../dist/index.js", import.meta.url)) {
  const header = `import { FileStore, HashStore, TcpStore } from ${JSON.stringify(entry)};`;
  return ["--input-type=module", "--eval", header + source];
}

export const startNode = (source, entry) => start(process.execPath, nodeArguments(source, entry));

/** A loopback server that ends with the test. Gives its port. */
export async function listenWith(onConnection) {
  const server = createServer((socket) => {
    socket.on("error", () => {});
    onConnection(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** Sends `bytes`, and gives all that the server says before it closes the connection. */
export async function sendRaw(port, bytes, { end = false } = {}) {
  const socket = connect(port, "127.0.0.1");
  const received = [];
  socket.on("data", (chunk) => received.push(chunk)).on("error", () => {});
  socket[end ? "end" : "write"](bytes);
  await new Promise((resolve) => socket.on("close", resolve));
  return Buffer.concat(received);
}

// The wire format, written out again so that the tests do not depend on the encoder under test.
export const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
export const field = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
export const frame = (opcode, ...parts) => Buffer.concat([Buffer.of(opcode), ...parts]);
export const VALIDATE = Buffer.from("00cef7853c", "hex");
