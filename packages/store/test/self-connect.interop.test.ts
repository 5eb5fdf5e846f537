// TCP connects a socket to itself when the kernel picks, as its source, the port that it dials.
import { expect, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { nodeArguments, start } from "./support.js";

test("a client that waits for its server does not take the server's port", async () => {
  // In a network namespace of its own with two ports to pick from, that happens at once.
  const setUp = `${outsideProgram("ip")} link set lo up &&
    echo 40000 40001 > /proc/sys/net/ipv4/ip_local_port_range && exec "$@"`;
  const source = `
    await TcpStore.connect({ port: 40000, timeoutMs: 200 }).catch((error) => console.log(error.code));
    // Nor when it gives up after the kernel has connected it, but before Node has said so.
    const stop = new AbortController();
    const givenUp = TcpStore.connect({ port: 40000, signal: stop.signal }).catch(() => {});
    await new Promise(process.nextTick);
    stop.abort();
    await givenUp;
    console.log(await (await TcpStore.listen({ port: 40000 })).add("n", 1));`;
  const shell = ["sh", "-c", setUp, "sh", process.execPath, ...nodeArguments(source)];
  const job = start(outsideProgram("unshare"), ["--map-root-user", "--net", ...shell]);
  expect([await job.line(), await job.line()]).toEqual(["ERR_STORE_TIMEOUT", "1"]);
});
