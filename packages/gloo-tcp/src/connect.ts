// Starts an engine: the ranks publish where they listen, then connect to their neighbours.
import { createHmac } from "node:crypto";
import { DistError } from "@rankwise/core";
import { MAX_MESSAGE_BYTES, addressOfInterface } from "@rankwise/core/backend";
import type { Communicator, ConnectContext } from "@rankwise/core/backend";
import { GlooCommunicator } from "./communicator.js";
import { Engine } from "./engine.js";
import { hostId, sharedMemoryFolder } from "./host.js";
import { addon } from "./native.js";
import type { NativeConfig, NativePeer, NativeEngine } from "./native.js";
import type { Settings, Transport } from "./options.js";
import { shutDown } from "./process-hooks.js";

interface PeerAddress {
  readonly wireVersion: number;
  readonly address: string;
  readonly port: number;
  readonly hostId: string;
  readonly sharedMemory: boolean;
  readonly transport: Transport;
  /** A bit for each core that the rank may run on, in hexadecimal. */
  readonly cores: string;
  readonly heartbeatTimeoutMs: number;
  /** What the rank runs, if that is not Node. */
  readonly binding?: string;
}

/** Runs a step that asks the system for sockets or threads, of which the addon throws bare errors. */
function acquire<T>({ rank }: ConnectContext, step: () => T): T {
  try {
    return step();
  } catch (cause) {
    if (cause instanceof DistError) throw cause;
    throw new DistError("ERR_DIST_BACKEND", `rank ${rank}: ${(cause as Error).message}`, {
      ranks: [rank],
      cause,
    });
  }
}

/** Before the cards are exchanged, so that the others are still listening for a failure. */
function requireUcx({ rank, members }: ConnectContext): void {
  try {
    addon().describeUcx();
  } catch (cause) {
    const message = `UCX was asked for, but rank ${rank} (host ${members[rank]!.host}) cannot use it: ${(cause as Error).message}`;
    throw new DistError("ERR_DIST_BACKEND", message, { ranks: [rank], cause });
  }
}

/** The fields in which all cards must agree. */
const COMMON_FIELDS = [
  {
    field: "wireVersion",
    subject: "wire protocol",
    verb: "speaks version",
    advice: "Install the same version of @rankwise/gloo-tcp everywhere",
  },
  {
    field: "transport",
    subject: "transport",
    verb: "uses",
    advice: "Give every rank the same transport option or RANKWISE_TRANSPORT",
  },
] as const;

function checkAgreement(peers: readonly PeerAddress[], { members }: ConnectContext): void {
  for (const { field, subject, verb, advice } of COMMON_FIELDS) {
    const other = peers.findIndex((peer) => peer[field] !== peers[0]![field]);
    if (other < 0) continue;
    const says = (rank: number): string =>
      `rank ${rank} (host ${members[rank]!.host}) ${verb} ${peers[rank]![field]}`;
    throw new DistError(
      "ERR_DIST_RENDEZVOUS",
      `the ranks differ in gloo-tcp's ${subject}: ${says(0)}, and ${says(other)}. ${advice}`,
      { ranks: [0, other] },
    );
  }
}

function toNativePeers(peers: readonly PeerAddress[], { members }: ConnectContext): NativePeer[] {
  const hosts = new Map(peers.map((peer, rank) => [peer.hostId, rank]));
  return peers.map(({ address, port, hostId, sharedMemory, binding }, rank) => {
    const location = `host ${members[rank]!.host}, pid ${members[rank]!.pid}`;
    return { address, port, host: hosts.get(hostId)!, sharedMemory, location, binding };
  });
}

/** A launcher may have bound each rank to a core of its own, so no one mask tells. */
function coresBetween(peers: readonly PeerAddress[]): number {
  const union = peers.reduce((mask, { cores }) => mask | BigInt(`0x${cores}`), 0n);
  return union.toString(2).replaceAll("0", "").length;
}

async function configure(
  native: NativeEngine,
  address: string,
  settings: Settings,
  context: ConnectContext,
): Promise<NativeConfig> {
  const { rank } = context;
  const probes = settings.sharedMemory && context.size > 1;
  const host = addon().describeHost(probes ? sharedMemoryFolder() : undefined);
  const problem = probes ? host.sharedMemoryError : undefined;
  const ucx = settings.transport === "ucx";
  if (ucx) requireUcx(context);
  const own: PeerAddress = {
    wireVersion: host.wireVersion,
    address,
    port: native.port,
    hostId: hostId(),
    sharedMemory: settings.sharedMemory && !problem,
    transport: settings.transport,
    cores: host.cores,
    heartbeatTimeoutMs: settings.heartbeatTimeoutMs,
  };
  const peers = (await context.exchange("cards", JSON.stringify(own))).map(
    (peer) => JSON.parse(peer) as PeerAddress,
  );
  checkAgreement(peers, context);
  const neighbours = peers.filter((peer) => peer.hostId === own.hostId);
  if (problem && neighbours.length > 1) {
    console.error(
      `rankwise: rank ${rank} uses ${settings.transport.toUpperCase()} instead of shared memory: ${problem}`,
    );
  }
  return {
    rank,
    peers: toNativePeers(peers, context),
    key: createHmac("sha256", context.secret).update("gloo-tcp").digest(),
    ucx,
    kernel: host.kernel,
    maxObjectBytes: MAX_MESSAGE_BYTES,
    sharedMemoryFolder: sharedMemoryFolder(),
    coresOnHost: coresBetween(neighbours),
    // A rank beats at a fraction of its timeout, so a shorter one elsewhere would take it for dead.
    heartbeatTimeoutMs: peers.reduce(
      (longest, peer) => Math.max(longest, peer.heartbeatTimeoutMs),
      0,
    ),
  };
}

function couldNotConnect({ rank, peers, ucx }: NativeConfig, cause: DistError): DistError {
  const other = cause.worldRanks.find((member) => member !== rank);
  const advice =
    other === undefined
      ? ""
      : `\nRank ${other} listens on ${peers[other]!.address}, port ${peers[other]!.port}. ` +
        "If it is running, check that this host can reach that, or choose another with glooTcp's interface option" +
        (ucx ? ". UCX must reach it too, on the devices in UCX_NET_DEVICES" : "");
  const message = `rank ${rank} could not connect to the other ranks: ${cause.message}${advice}`;
  return new DistError("ERR_DIST_RENDEZVOUS", message, { ranks: cause.worldRanks, cause });
}

export async function connect(settings: Settings, context: ConnectContext): Promise<Communicator> {
  const { rank, members, timeoutMs, onFailure, signal } = context;
  const address =
    settings.interface === undefined
      ? context.localAddress
      : addressOfInterface(settings.interface);
  const native = acquire(context, () => addon().listen(address));
  try {
    const config = await configure(native, address, settings, context);
    const engine = acquire(context, () => new Engine(native, config, context));
    const worldRanks = members.map((_, member) => member);
    const world = new GlooCommunicator(engine, { id: 0n, rank, worldRanks, onFailure });
    // Only the first neighbours are connected now. The rest are when they are needed.
    const giveUp = (): void => world.fail(signal!.reason as DistError);
    signal?.addEventListener("abort", giveUp);
    try {
      await world.setUp(0, timeoutMs)?.done;
    } catch (cause) {
      throw couldNotConnect(config, cause as DistError);
    } finally {
      signal?.removeEventListener("abort", giveUp);
    }
    // From here on a rank that does not answer a call is lost, and not just slow to start.
    await context.exchange("connected", "");
    return world;
  } catch (error) {
    shutDown(native);
    throw error;
  }
}
