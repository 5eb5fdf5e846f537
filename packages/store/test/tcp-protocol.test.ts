// The bytes on the wire: PyTorch's protocol, its limits, junk, and the token.
import { once } from "node:events";
import { connect } from "node:net";
import { TcpStore } from "@rankwise/store";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { openChannel } from "../lib/tcp/wire.js";
import {
  closedAfterTest,
  codeOf,
  failureOf,
  field,
  frame,
  listenWith,
  sendRaw,
  u64,
  VALIDATE,
} from "./support.js";

const PING = frame(13, Buffer.from("ping"));
const validated = (...frames) => Buffer.concat([VALIDATE, ...frames]);
const waitFor = (key) => frame(6, u64(1), field(`/${key}`));

const store = await TcpStore.listen();
afterAll(() => store.close());

/** A client that the test drives, whose wait for `key` the server has taken in. */
async function waitingClient(port, key) {
  const socket = connect(port, "127.0.0.1");
  onTestFinished(() => void socket.destroy());
  const { reader } = openChannel(socket);
  socket.write(validated(waitFor(key), PING));
  expect(String(await reader.raw(4))).toBe("ping");
  return { socket, reader };
}

test("replies exactly as PyTorch's server does", async () => {
  const exchanges = [
    [PING, Buffer.from("ping")],
    [frame(1, field("/k"), field("v"))],
    [frame(9, field("/k"), field("w"))],
    [frame(3, field("/k")), field("vw")],
    [frame(3, field("/missing")), field("")],
    [frame(4, field("/n"), u64(7)), u64(7)],
    [frame(5, u64(2), field("/k"), field("/missing")), Buffer.of(1)],
    [waitFor("k"), Buffer.of(0)],
    [waitFor("missing")],
    [frame(12), Buffer.of(1)],
    [frame(1, field("/missing"), field("too late to wake"))],
    [frame(14, field("/q"), field("item"))],
    [frame(15, field("/q")), Buffer.concat([u64(1), field("item")])],
    [frame(15, field("/q")), u64(0)],
  ];
  const requests = validated(...exchanges.map(([request]) => request));
  const replies = Buffer.concat(exchanges.flatMap(([, ...reply]) => reply));
  expect(await sendRaw(store.port, requests, { end: true })).toEqual(replies);
});

test.each([
  ["an HTTP request", Buffer.from("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")],
  ["two bytes of junk", Buffer.of(0, 0)],
  ["a request before validate", PING],
  ["an unknown opcode", validated(frame(19))],
  ["the length of too long a key", validated(frame(3, u64(8193)))],
  ["the length of too long a value", validated(frame(1, field("/k"), u64(8 * 2 ** 20 + 1)))],
  ["the length of too long a list", validated(frame(5, u64(131_073)))],
  ["a length of 2^64 - 1", validated(frame(11, u64(2n ** 64n - 1n)))],
])("%s closes that connection alone", async (name, bytes) => {
  const waiting = store.get(name);
  expect(await sendRaw(store.port, bytes)).toHaveLength(0);
  await store.set(name, "served");
  expect(String(await waiting)).toBe("served");
});

test("a client refuses what is past the limits without sending it", async () => {
  const codes = [
    store.set("k".repeat(8192), ""),
    store.append("key", Buffer.alloc(8 * 2 ** 20 + 1)),
    store.wait(Array(131_073).fill("key")),
  ].map(codeOf);
  expect(new Set(await Promise.all(codes))).toEqual(new Set(["ERR_STORE_INVALID_ARGUMENT"]));
  await store.set("k".repeat(8191), "fits");
  expect(String(await store.get("k".repeat(8191)))).toBe("fits");
});

test("an item wakes one waiter, and the next if the first never takes it", async () => {
  const [first, second] = [
    await waitingClient(store.port, "jobs"),
    await waitingClient(store.port, "jobs"),
  ];
  const woken = second.reader.u8();
  const start = performance.now();
  await store.queuePush("jobs", "job");
  expect([await first.reader.u8(), await woken]).toEqual([0, 0]);
  expect(performance.now() - start).toBeGreaterThan(1500);
});

test("a closing server lets a client that it woke read its value", async () => {
  const server = await closedAfterTest(TcpStore.listen());
  const { socket, reader } = await waitingClient(server.port, "last");
  const closed = Promise.all([server.set("last", "word"), server.close()]);
  expect(await reader.u8()).toBe(0);
  socket.write(Buffer.concat([frame(5, u64(1), field("/last")), frame(3, field("/last"))]));
  expect([await reader.u8(), String(await reader.bytes())]).toEqual([0, "word"]);
  await closed;
});

describe("a server with the opcodes of PyTorch 2.4, which end before ping", () => {
  /** Passes each write on to a real server, unless it begins with a later request or ends with a ping. */
  const startOldServer = () =>
    listenWith((socket) => {
      const upstream = connect(store.port, "127.0.0.1").on("error", () => {});
      socket.on("close", () => upstream.destroy());
      upstream.pipe(socket);
      socket.on("data", (chunk) => {
        if (chunk[0] > 12 || chunk.at(-5) === 13) socket.destroy();
        else upstream.write(chunk);
      });
    });

  test("serves keys, and later operations name the version that they need", async () => {
    const client = await closedAfterTest(TcpStore.connect({ port: await startOldServer() }));
    for (const call of ["listKeys", "queuePush", "queuePop", "queueLen", "barrier"]) {
      const second = { queuePush: "item", barrier: 2 }[call];
      expect(await failureOf(client[call]("old", second))).toMatchObject({
        code: "ERR_STORE_UNSUPPORTED",
        message: expect.stringContaining("PyTorch 2.13"),
      });
    }
    const waiting = client.get("old");
    await client.set("old", "value");
    expect(String(await waiting)).toBe("value");
  });

  test("cannot prove a token", async () => {
    const options = { port: await startOldServer(), token: "secret" };
    expect(await codeOf(TcpStore.connect(options))).toBe("ERR_STORE_AUTH");
  });
});

describe("with a token", async () => {
  const token = "correct horse battery staple";
  const guarded = await TcpStore.listen({ token });
  afterAll(() => guarded.close());

  test.each([
    ["a wrong one", { port: guarded.port, token: "wrong" }, "different token"],
    ["none", { port: guarded.port }, "requires a token"],
    ["one that the server lacks", { port: store.port, token }, "has no token"],
  ])("a client with %s is told so", async (_, options, words) => {
    const message = expect.stringContaining(words);
    const error = await failureOf(TcpStore.connect(options));
    expect(error).toMatchObject({ code: "ERR_STORE_AUTH", message });
  });

  test("requests without a proof have no effect", async () => {
    const set = frame(1, field("/unproven"), field("x".repeat(100)));
    await sendRaw(guarded.port, validated(set));
    await sendRaw(guarded.port, validated(PING, set));
    expect(await guarded.check(["unproven"])).toBe(false);
  });

  test("it never crosses the wire, and a recorded session cannot be replayed", async () => {
    const [sent, received] = [[], []];
    const port = await listenWith((socket) => {
      const upstream = connect(guarded.port, "127.0.0.1").on("error", () => {});
      socket.on("data", (chunk) => sent.push(chunk)).pipe(upstream);
      upstream.on("data", (chunk) => received.push(chunk)).pipe(socket);
    });
    const client = await TcpStore.connect({ port, token });
    await client.add("once", 1);
    await client.close();
    expect(Buffer.concat([...sent, ...received]).includes(token)).toBe(false);

    await sendRaw(guarded.port, Buffer.concat(sent), { end: true });
    expect(await guarded.add("once", 0)).toBe(1);

    const recording = await listenWith(async (socket) => {
      await once(socket, "data");
      socket.write(Buffer.concat(received));
    });
    const error = await failureOf(TcpStore.connect({ port: recording, token }));
    expect(error.message).toContain("could not prove");
  });
});
