// The test network itself: its hosts are separate, and a cut cuts only what it names.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createNetwork } from "../netns.js";

const SERVER = `require("net").createServer((socket) => socket.end(require("os").hostname()))
  .listen(7000, () => console.log("listening"))`;
const CLIENT = `require("net").connect(7000, "host0").setTimeout(+process.argv[1], process.exit)
  .pipe(process.stdout)`;

test("hosts reach each other by name, except while their link is cut", async () => {
  const network = await createNetwork(3);
  onTestFinished(network.close);
  const node = (host, ...args) => {
    const [program, ...rest] = network.hosts[host].command([process.execPath, "-e", ...args]);
    return [program, rest];
  };
  const server = spawn(...node(0, SERVER));
  onTestFinished(() => void server.kill());
  await once(server.stdout, "data");
  const ask = async (host, patienceMs = 60_000) =>
    (await promisify(execFile)(...node(host, CLIENT, `${patienceMs}`))).stdout;

  network.cut(0, 1);
  expect([await ask(1, 500), await ask(2)]).toEqual(["", "host0"]);
  network.heal(0);
  expect(await ask(1)).toBe("host0");
});
