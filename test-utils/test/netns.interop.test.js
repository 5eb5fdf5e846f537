// The test network itself: its hosts are separate, and each fault does what it says and no more.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { createNetwork } from "../netns.js";

const SERVER = `require("net").createServer((socket) => {
  socket.on("data", () => socket.write(require("os").hostname())).on("error", () => {});
}).listen(7000, () => console.log("listening"))`;
/** For each line of input it asks over one connection, and prints what comes of that in time. */
const CLIENT = `let socket;
require("readline").createInterface(process.stdin).on("line", async (ms) => {
  socket ??= require("net").connect(7000, "host0");
  socket.write("?");
  const answer = require("events").once(socket, "data", { signal: AbortSignal.timeout(+ms) });
  const silence = () => (socket.connecting ? "no connection" : "no answer");
  console.log(await answer.then(String, ({ code }) => (code === "ABORT_ERR" ? silence() : code)));
})`;
const BRIEFLY = 500;

/** Three hosts, of which the first runs the server. */
async function start({ onTestFinished }) {
  const network = await createNetwork(3);
  onTestFinished(network.close);
  function run(host, script) {
    const [program, ...args] = network.hosts[host].command([process.execPath, "-e", script]);
    const child = spawn(program, args);
    onTestFinished(() => void child.kill());
    const lines = createInterface(child.stdout);
    return async (ms = 60_000) => (child.stdin.write(`${ms}\n`), (await once(lines, "line"))[0]);
  }
  await run(0, SERVER)();
  return { network, connect: (host) => run(host, CLIENT) };
}

test.concurrent.for([
  ["cut", [0, 1], ["host0", "no connection", "host0"]],
  ["cut", [[1, 2]], ["host0", "no connection", "no connection"]],
  ["reset", [0, 1], ["host0", "ECONNREFUSED", "host0"]],
  ["reset", [0, 0], ["ECONNREFUSED", "host0", "host0"]],
  ["deafen", [0], ["host0", "no answer", "no answer"]],
  ["unplug", [1], ["host0", "no connection", "host0"]],
])("after %s%j the hosts get %j, until it heals", async ([fault, [a, b], expected], context) => {
  const { network, connect } = await start(context);
  const askFromAll = (answers) =>
    Promise.all(
      answers.map((answer, host) => connect(host)(answer.startsWith("no") ? BRIEFLY : undefined)),
    );
  network[fault](a, b);
  context.expect(await askFromAll(expected)).toEqual(expected);
  await network.heal();
  const healthy = ["host0", "host0", "host0"];
  context.expect(await askFromAll(healthy)).toEqual(healthy);
});

test.concurrent.for([
  ["drop", "no answer", BRIEFLY],
  ["reset", "ECONNRESET", undefined],
])("a firewall can %s the flows that it has forgotten", async ([answer, result, ms], context) => {
  const { expect } = context;
  const { network, connect } = await start(context);
  const [earlier, later] = [connect(1), connect(1)];
  expect(await earlier()).toBe("host0");
  network.forgetFlows(0, 2, answer);
  expect(await earlier(ms)).toBe(result);
  expect([await later(), await later()]).toEqual(["host0", "host0"]);
  await sleep(2500);
  expect(await later(ms)).toBe(result);
});
