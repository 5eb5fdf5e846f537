// The control channel lets in only the job's own ranks, and loses none of their words.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { writeFrame } from "../dist/control/frames.js";
import { greet } from "../dist/control/handshake.js";
import { Mesh } from "../dist/control/mesh.js";

const HOST = "127.0.0.1";
const SECRET = new Uint8Array(32).fill(1);

function meshOf(rank, onMessage, onLost = () => {}) {
  const settings = {
    rank,
    hosts: ["a", "b"],
    localAddress: HOST,
    secret: SECRET,
    timeoutMs: 60_000,
    heartbeatTimeoutMs: 60_000,
  };
  const mesh = new Mesh(settings, { onMessage, onLost });
  onTestFinished(() => mesh.close());
  return mesh;
}

const closed = (socket) =>
  new Promise((resolve) =>
    socket
      .on("error", () => {})
      .on("close", resolve)
      .resume(),
  );

test("junk and strangers are closed, and the ranks then connect and talk", async () => {
  let onMessage;
  const heard = new Promise((resolve) => (onMessage = (...message) => resolve(message)));
  const meshes = [meshOf(0, onMessage), meshOf(1)];
  const addresses = [];
  for (const mesh of meshes) addresses.push({ host: HOST, port: await mesh.listen() });

  for (const junk of ["GET / HTTP/1.1\r\n\r\n", "x", Buffer.alloc(100_000)]) {
    const socket = connect(addresses[0]);
    socket.write(junk);
    await closed(socket);
  }
  const stranger = { rank: 1, secret: new Uint8Array(32) };
  await expect(greet(connect(addresses[0]), stranger, 0)).rejects.toThrow(/closed/);

  await Promise.all(meshes.map((mesh) => mesh.connect(addresses)));
  const bytes = new Uint8Array(300_000).fill(7);
  meshes[1].send(0, 5n, { kind: "survivor", bytes });
  const [from, group, message] = await heard;
  expect([from, group, Buffer.compare(message.bytes, bytes)]).toEqual([1, 5n, 0]);
});

test("a peer's last words are read, even if writes to it fail first", async () => {
  let onLost;
  const lost = new Promise((resolve) => (onLost = resolve));
  const mesh = meshOf(0, undefined, onLost);
  const address = { host: HOST, port: await mesh.listen() };
  const socket = connect(address);
  await Promise.all([
    greet(socket, { rank: 1, secret: SECRET }, 0),
    mesh.connect([address, address]),
  ]);

  writeFrame(socket, "dropped");
  socket.destroy();
  for (let i = 0; i < 3; i++) mesh.send(1, 0n, { kind: "ask" });
  expect(mesh.lossOf(await lost)).toBe("silent");
});

test("a rank does not trust a listener that lacks the secret", async () => {
  const impostor = createServer((socket) => socket.resume().write(Buffer.alloc(48)));
  onTestFinished(() => void impostor.close());
  await once(impostor.listen(0, HOST), "listening");
  const socket = connect(impostor.address().port, HOST);
  await expect(greet(socket, { rank: 1, secret: SECRET }, 0)).rejects.toThrow(/does not hold/);
});
