// Both ends of a new connection prove that they hold the job's secret, without sending it.
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { Socket } from "node:net";

const MAGIC = Buffer.from("rankwise-nccl/1\n");
const NONCE_BYTES = 16;
const PROOF_BYTES = 32;
const RANK_BYTES = 4;
const PATIENCE_MS = 30_000;

export interface Credentials {
  readonly rank: number;
  readonly secret: Uint8Array;
}

function readBytes(socket: Socket, length: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const onClose = () => reject(socket.errored ?? new Error("the connection was closed"));
    const attempt = () => {
      const bytes = socket.read(length) as Buffer | null;
      if (!bytes) return;
      socket.off("readable", attempt).off("close", onClose);
      if (bytes.length === length) resolve(bytes);
      else onClose();
    };
    if (socket.destroyed) return onClose();
    socket.on("readable", attempt).on("close", onClose);
    attempt();
  });
}

/** Tied to its role, its two ranks and both nonces, so that it is good for no other connection. */
function proof(
  secret: Uint8Array,
  role: string,
  ranks: [number, number],
  nonces: Buffer[],
): Buffer {
  const hmac = createHmac("sha256", secret)
    .update(MAGIC)
    .update(`${role} ${ranks.join(" ")} `);
  return hmac.update(Buffer.concat(nonces)).digest();
}

async function expectProof(socket: Socket, expected: Buffer): Promise<void> {
  if (!timingSafeEqual(await readBytes(socket, PROOF_BYTES), expected)) {
    throw new Error("the other end does not hold this job's secret");
  }
}

/** Closes the socket unless `steps` succeed in time. */
async function guarded<T>(socket: Socket, steps: () => Promise<T>): Promise<T> {
  const timer = setTimeout(() => socket.destroy(new Error("there was no answer")), PATIENCE_MS);
  // An error is always followed by "close", which is what every reader acts on.
  socket.setNoDelay(true).on("error", () => {});
  try {
    return await steps();
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export function greet(socket: Socket, { rank, secret }: Credentials, peer: number): Promise<void> {
  return guarded(socket, async () => {
    const nonces: Buffer[] = [randomBytes(NONCE_BYTES)];
    const name = Buffer.alloc(RANK_BYTES);
    name.writeUInt32LE(rank);
    socket.write(Buffer.concat([MAGIC, name, ...nonces]));
    nonces.push(await readBytes(socket, NONCE_BYTES));
    socket.write(proof(secret, "caller", [rank, peer], nonces));
    await expectProof(socket, proof(secret, "listener", [rank, peer], nonces));
  });
}

/** Gives the caller's rank. */
export function admit(socket: Socket, { rank, secret }: Credentials): Promise<number> {
  return guarded(socket, async () => {
    // Byte by byte, so that junk is turned away however short it is.
    for (const expected of MAGIC) {
      if ((await readBytes(socket, 1))[0] !== expected) throw new Error("it is not a rank");
    }
    const peer = (await readBytes(socket, RANK_BYTES)).readUInt32LE();
    const nonces = [await readBytes(socket, NONCE_BYTES), randomBytes(NONCE_BYTES)];
    socket.write(nonces[1]!);
    await expectProof(socket, proof(secret, "caller", [peer, rank], nonces));
    socket.write(proof(secret, "listener", [peer, rank], nonces));
    return peer;
  });
}
