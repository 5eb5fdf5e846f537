// Starts an engine: the ranks publish where they listen, then connect to their neighbours.
import { createHmac } from "node:crypto";
import { DistError } from "@rankwise/core";
import type { Communicator, ConnectContext } from "@rankwise/core/backend";
import { GlooCommunicator } from "./communicator.js";
import { Engine } from "./engine.js";
import { addressOfInterface, hostId, sharedMemoryFolder, sharedMemoryProblem } from "./host.js";
import { addon } from "./native.js";
import type { NativeConfig, NativeMember, NativeSession } from "./native.js";
import type { Settings } from "./options.js";
import { retire } from "./process-hooks.js";

interface Card {
  readonly wireVersion: number;
  readonly address: string;
  readonly port: number;
  readonly hostId: string;
  readonly sharedMemory: boolean;
  /** A bit for each core that the rank may run on, in hexadecimal. */
  readonly cores: string;
  readonly heartbeatTimeoutMs: number;
}

function listen(address: string, { rank }: ConnectContext): NativeSession {
  const native = addon();
  try {
    return native.listen(address);
  } catch (cause) {
    throw new DistError("ERR_DIST_BACKEND", `rank ${rank}: ${(cause as Error).message}`, {
      ranks: [rank],
      cause,
    });
  }
}

function checkVersions(cards: readonly Card[], { members }: ConnectContext): void {
  const other = cards.findIndex(({ wireVersion }) => wireVersion !== cards[0]!.wireVersion);
  if (other < 0) return;
  const speaks = (rank: number): string =>
    `rank ${rank} (host ${members[rank]!.host}) speaks version ${cards[rank]!.wireVersion}`;
  throw new DistError(
    "ERR_DIST_RENDEZVOUS",
    `the ranks differ in gloo-tcp's wire protocol: ${speaks(0)}, and ${speaks(other)}. ` +
      "Install the same version of @rankwise/gloo-tcp everywhere",
    { ranks: [0, other] },
  );
}

function membersFrom(cards: readonly Card[], { members }: ConnectContext): NativeMember[] {
  const hosts = new Map(cards.map((card, rank) => [card.hostId, rank]));
  return cards.map(({ address, port, hostId, sharedMemory }, rank) => {
    const whereabouts = `host ${members[rank]!.host}, pid ${members[rank]!.pid}`;
    return { address, port, host: hosts.get(hostId)!, sharedMemory, whereabouts };
  });
}

/** A launcher may have bound each rank to a core of its own, so no one mask tells. */
function coresBetween(cards: readonly Card[]): number {
  const union = cards.reduce((mask, { cores }) => mask | BigInt(`0x${cores}`), 0n);
  return union.toString(2).replaceAll("0", "").length;
}

async function configure(
  session: NativeSession,
  address: string,
  settings: Settings,
  context: ConnectContext,
): Promise<NativeConfig> {
  const { rank } = context;
  const problem = settings.sharedMemory && context.size > 1 ? sharedMemoryProblem() : undefined;
  const own: Card = {
    wireVersion: addon().wireVersion,
    address,
    port: session.port,
    hostId: hostId(),
    sharedMemory: settings.sharedMemory && !problem,
    cores: addon()
      .allowedCores()
      .reduce((mask, core) => mask | (1n << BigInt(core)), 0n)
      .toString(16),
    heartbeatTimeoutMs: settings.heartbeatTimeoutMs,
  };
  const cards = (await context.exchange("cards", JSON.stringify(own))).map(
    (card) => JSON.parse(card) as Card,
  );
  checkVersions(cards, context);
  const neighbours = cards.filter((card) => card.hostId === own.hostId);
  if (problem && neighbours.length > 1) {
    console.error(`rankwise: rank ${rank} uses TCP instead of shared memory: ${problem}`);
  }
  return {
    rank,
    members: membersFrom(cards, context),
    key: createHmac("sha256", context.secret).update("gloo-tcp").digest(),
    sharedMemoryFolder: sharedMemoryFolder(),
    coresOnHost: coresBetween(neighbours),
    // A rank beats at a fraction of its timeout, so a shorter one elsewhere would take it for dead.
    heartbeatTimeoutMs: cards.reduce(
      (longest, card) => Math.max(longest, card.heartbeatTimeoutMs),
      0,
    ),
  };
}

function couldNotConnect({ rank, members }: NativeConfig, cause: DistError): DistError {
  const other = cause.worldRanks.find((member) => member !== rank);
  const advice =
    other === undefined
      ? ""
      : `\nRank ${other} listens on ${members[other]!.address}, port ${members[other]!.port}. ` +
        "If it is running, check that this host can reach that, or choose another with glooTcp's interface option";
  const message = `rank ${rank} could not connect to the other ranks: ${cause.message}${advice}`;
  return new DistError("ERR_DIST_RENDEZVOUS", message, { ranks: cause.worldRanks, cause });
}

export async function connect(settings: Settings, context: ConnectContext): Promise<Communicator> {
  const { rank, members, timeoutMs, onFailure } = context;
  const address =
    settings.interface === undefined
      ? context.localAddress
      : addressOfInterface(settings.interface);
  const session = listen(address, context);
  try {
    const config = await configure(session, address, settings, context);
    const engine = new Engine(session, config, context);
    const worldRanks = members.map((_, member) => member);
    const world = new GlooCommunicator(engine, { id: 0n, rank, worldRanks, onFailure });
    await world.connect(timeoutMs).catch((cause: DistError) => {
      throw couldNotConnect(config, cause);
    });
    // From here on a rank that does not answer a call is lost, and not just slow to start.
    await context.exchange("connected", "");
    return world;
  } catch (error) {
    retire(session);
    throw error;
  }
}
