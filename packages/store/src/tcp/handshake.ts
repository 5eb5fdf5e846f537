// Both sides of the start of a connection: PyTorch's validate and ping, then the token's proofs.
//
// A server with a token answers the ping with its bits inverted, which no client can take for
// success, and a challenge. The client sends a challenge of its own and an HMAC of the two; only if
// that is right does the server send its HMAC. Each side's has its own label, so none can be reflected.
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { StoreError } from "../errors.js";
import { tryCheck } from "./requests.js";
import { type Channel, MAGIC, Message, Op } from "./wire.js";

const CHALLENGE_BYTES = 32;
const PROOF_BYTES = 32;
const ACCEPTED = 1;
const REFUSED = 0;

const invert = (nonce: number) => ~nonce >>> 0;

const prove = (token: string, side: "client" | "server", challenges: Buffer[]) =>
  createHmac("sha256", token)
    .update(`rankwise store ${side}`)
    .update(Buffer.concat(challenges))
    .digest();

/** Without `usePing`, an empty check stands in for the ping. Only a server with no token answers it. */
export async function handshakeAsClient(
  channel: Channel,
  address: string,
  token: string | undefined,
  usePing: boolean,
) {
  const { reader } = channel;
  const refusal = (why: string) =>
    new StoreError("ERR_STORE_AUTH", `The TcpStore at ${address} ${why}`);

  const nonce = process.pid;
  const greeting = new Message().u8(Op.validate).u32(MAGIC);
  channel.send(usePing ? greeting.u8(Op.ping).u32(nonce) : greeting);
  const answer = usePing ? await reader.u32() : (await tryCheck(channel, [])) && nonce;
  if (answer === nonce) {
    if (token === undefined) return;
    throw refusal("has no token, but this client was given one");
  }
  if (answer !== invert(nonce)) {
    throw new StoreError("ERR_STORE_CONNECTION", `What listens at ${address} is not a TcpStore`);
  }
  if (token === undefined) throw refusal("requires a token, but this client was given none");

  const challenge = randomBytes(CHALLENGE_BYTES);
  const challenges = [await reader.raw(CHALLENGE_BYTES), challenge];
  channel.send(new Message().raw(challenge).raw(prove(token, "client", challenges)));
  if ((await reader.u8()) !== ACCEPTED) throw refusal("has a different token from this client");
  if (!timingSafeEqual(await reader.raw(PROOF_BYTES), prove(token, "server", challenges))) {
    throw refusal("could not prove that it knows the token");
  }
}

/** Rejects unless the other end is a store's client that may be served. */
export async function handshakeAsServer(channel: Channel, token?: string) {
  const { reader } = channel;
  const expect = async (byte: number) => {
    if ((await reader.u8()) !== byte) throw new Error("not a store's client");
  };
  // Byte by byte, so that junk is dropped however short it is.
  await expect(Op.validate);
  for (const shift of [0, 8, 16, 24]) await expect((MAGIC >>> shift) & 0xff);
  if (token === undefined) return;

  await expect(Op.ping);
  const challenge = randomBytes(CHALLENGE_BYTES);
  channel.send(new Message().u32(invert(await reader.u32())).raw(challenge));
  const challenges = [challenge, await reader.raw(CHALLENGE_BYTES)];
  if (!timingSafeEqual(await reader.raw(PROOF_BYTES), prove(token, "client", challenges))) {
    channel.send(new Message().u8(REFUSED));
    throw new Error("wrong token");
  }
  channel.send(new Message().u8(ACCEPTED).raw(prove(token, "server", challenges)));
}
