// A TCP connection to every other rank of the world, and the heartbeats that tell who is still there.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import type { AddressInfo, Socket } from "node:net";
import { messageOf } from "../errors.js";
import { outliveFailedWrites, readFrames, writeFrame } from "./frames.js";
import { admit, greet } from "./handshake.js";
import type { Address, ControlSettings, PeerMessage } from "./messages.js";

/** A rank is `dead` if its host closed the connection. A `silent` one may be alive elsewhere. */
export type Loss = "dead" | "silent";

export interface MeshListener {
  onMessage(from: number, group: bigint, message: PeerMessage): void;
  onLost(rank: number): void;
}

/** `"dropped"` tells a rank that was silent not to take the closing that follows for a death. */
type Frame = "beat" | "dropped" | { readonly group: bigint; readonly message: PeerMessage };

interface Peer {
  readonly socket: Socket;
  silentMs: number;
  loss?: Loss;
}

/** How long a closing connection may make no progress. */
const LINGER_MS = 2000;

export const beatMs = ({ heartbeatTimeoutMs }: ControlSettings): number =>
  Math.min(heartbeatTimeoutMs / 8, 1000);

export class Mesh {
  readonly #settings: ControlSettings;
  readonly #listener: MeshListener;
  readonly #peers = new Map<number, Peer>();
  readonly #server = createServer((socket) => this.#accept(socket));
  readonly #beatMs: number;
  #onJoined = (): void => {};

  constructor(settings: ControlSettings, listener: MeshListener) {
    this.#settings = settings;
    this.#listener = listener;
    this.#beatMs = beatMs(settings);
    setInterval(() => this.#beat(), this.#beatMs).unref();
  }

  /** Gives the port, which is 0 for a rank that is alone. */
  async listen(): Promise<number> {
    const { hosts, localAddress } = this.#settings;
    if (hosts.length === 1) return 0;
    this.#server.listen({ host: localAddress, port: 0, backlog: Math.max(hosts.length, 511) });
    await once(this.#server, "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  /** Calls the lower ranks, waits for the higher ones to call, and then stops listening. */
  async connect(addresses: readonly Address[]): Promise<void> {
    const { rank, timeoutMs } = this.#settings;
    const missing = () =>
      [...addresses.keys()].filter((peer) => peer !== rank && !this.#peers.has(peer));
    let timer: NodeJS.Timeout | undefined;
    const joined = new Promise<void>((resolve, reject) => {
      this.#onJoined = () => {
        if (this.#peers.size === addresses.length - 1) resolve();
      };
      this.#onJoined();
      const giveUp = () =>
        reject(new Error(`rank ${missing().join(", ")} did not connect in ${timeoutMs} ms`));
      timer = setTimeout(giveUp, Math.min(timeoutMs, 2 ** 31 - 1));
    });
    await Promise.all([
      joined,
      ...addresses.slice(0, rank).map((to, peer) => this.#dial(peer, to)),
    ]);
    clearTimeout(timer);
    this.#server.close();
  }

  lossOf(rank: number): Loss | undefined {
    return this.#peers.get(rank)?.loss;
  }

  /** Whether `rank` is another one, whose heartbeats arrive here as they should. */
  hears(rank: number): boolean {
    const peer = this.#peers.get(rank);
    return !!peer && !peer.loss && peer.silentMs < this.#settings.heartbeatTimeoutMs / 2;
  }

  /** Messages to one rank arrive in order, until it is lost. */
  send(to: number, group: bigint, message: PeerMessage): void {
    if (to === this.#settings.rank) return this.#listener.onMessage(to, group, message);
    const peer = this.#peers.get(to);
    if (peer) this.#write(peer, { group, message });
  }

  /** Delivers what was sent. */
  async close(): Promise<void> {
    const open = [...this.#peers.values()].filter(({ loss }) => !loss);
    await Promise.all(
      open.map(({ socket }) => {
        socket.setTimeout(LINGER_MS, () => socket.destroy()).end();
        return new Promise((resolve) => socket.once("close", resolve));
      }),
    );
  }

  async #dial(peer: number, { host, port }: Address): Promise<void> {
    const socket = connect({ host, port });
    try {
      await greet(socket, this.#settings, peer);
    } catch (cause) {
      throw new Error(
        `rank ${peer} cannot be reached at ${host} port ${port}: ${messageOf(cause)}`,
        { cause },
      );
    }
    this.#join(peer, socket);
  }

  #accept(socket: Socket): void {
    admit(socket, this.#settings).then(
      (peer) => this.#join(peer, socket),
      () => {}, // Junk, which has been closed.
    );
  }

  #join(rank: number, socket: Socket): void {
    const peer: Peer = { socket, silentMs: 0 };
    this.#peers.set(rank, peer);
    socket.on("data", () => (peer.silentMs = 0));
    let writeError: Error | undefined;
    outliveFailedWrites(socket, (error) => (writeError ??= error));
    socket.on("close", () => {
      // A network that gives up on a connection proves nothing about the process behind it.
      const code =
        ((socket.errored ?? writeError) as NodeJS.ErrnoException | undefined)?.code ?? "";
      this.#lose(rank, peer, /TIMEDOUT|UNREACH/.test(code) ? "silent" : "dead");
    });
    readFrames(socket, (value) => {
      const frame = value as Frame;
      if (peer.loss || frame === "beat") return;
      if (frame === "dropped") this.#lose(rank, peer, "silent");
      else this.#listener.onMessage(rank, frame.group, frame.message);
    });
    this.#onJoined();
  }

  #write(peer: Peer, frame: Frame): void {
    if (!peer.loss && peer.socket.writable) writeFrame(peer.socket, frame);
  }

  // Silence is counted in beats and not by the clock, so a rank that was itself frozen blames nobody.
  #beat(): void {
    for (const [rank, peer] of this.#peers) {
      peer.silentMs += this.#beatMs;
      const isSilent = peer.silentMs > this.#settings.heartbeatTimeoutMs;
      this.#write(peer, isSilent ? "dropped" : "beat");
      if (isSilent) this.#lose(rank, peer, "silent");
    }
  }

  #lose(rank: number, peer: Peer, loss: Loss): void {
    if (peer.loss) return;
    peer.loss = loss;
    this.#listener.onLost(rank);
  }
}
