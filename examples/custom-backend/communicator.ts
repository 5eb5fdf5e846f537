// One group's share of the backend: it turns operations into messages, and handles their failure.
import { DistError } from "@rankwise/core";
import type { DistErrorCode } from "@rankwise/core";
import { ANY_RANK, pack, unpack } from "@rankwise/core/backend";
import type {
  Collective,
  Communicator,
  Member,
  ObjectExchange,
  Operation,
  Pending,
  PointToPoint,
  SubgroupContext,
  Transfer,
} from "@rankwise/core/backend";
import { expectedLengths, outgoingBlocks, writeOutputs } from "./collectives.ts";
import { Mailbox } from "./mailbox.ts";
import type { DataMessage, Envelope, Received } from "./message.ts";
import type { Coroutine, Scheduler } from "./scheduler.ts";

/** What all of a rank's groups share. */
interface World {
  /** The start of the path of each group's folder. */
  readonly prefix: string;
  readonly members: readonly Member[];
  readonly scheduler: Scheduler;
}

/** The message that a receive waits for. `peer` may be `ANY_RANK`. */
interface Expected extends Envelope {
  peer: number;
}

/** What ranks must agree on. With the sequence in it, a call that one rank skipped is a mismatch. */
const signatureOf = (operation: Collective | ObjectExchange): string =>
  JSON.stringify(operation, ["sequence", "method", "dtype", "op", "root", "label"]);

const isCollective = ({ sequence }: Operation): boolean => sequence > 0;

function asDistError(cause: unknown): DistError {
  if (cause instanceof DistError) return cause;
  const message = cause instanceof Error ? cause.message : String(cause);
  return new DistError("ERR_DIST_BACKEND", message, { cause });
}

export class FileCommunicator implements Communicator {
  readonly details = { transport: "files" };
  readonly #world: World;
  readonly #group: SubgroupContext;
  readonly #mailbox: Mailbox;
  /** The operations in progress, oldest first. */
  readonly #active = new Set<Operation>();
  #failure: DistError | undefined;
  #closed = false;

  constructor(world: World, group: SubgroupContext) {
    const pids = group.worldRanks.map((rank) => world.members[rank].pid);
    this.#world = world;
    this.#group = group;
    this.#mailbox = new Mailbox(`${world.prefix}-${group.id}`, group.rank, pids);
  }

  start(operation: Operation): Pending {
    return this.#world.scheduler.start(this.#execute(operation), this.#mailbox);
  }

  run(operation: Operation): void {
    this.start(operation).waitSync();
  }

  /** Sends nothing: peers notice a skipped call by the sequence number of this rank's next one. */
  skip(): void {}

  subgroup(group: SubgroupContext): Communicator {
    return new FileCommunicator(this.#world, group);
  }

  fail(failure: DistError): void {
    if (this.#failure || this.#closed) return;
    this.#failure = failure;
    const { code, message, worldRanks } = failure;
    for (const peer of this.#group.worldRanks.keys()) {
      this.#mailbox.post(peer, { tag: "failure", failure: { code, message, worldRanks } });
    }
    this.#group.onFailure(failure);
  }

  close(): Pending {
    return this.#world.scheduler.start(this.#drainAndClose(), this.#mailbox);
  }

  *#drainAndClose(): Coroutine {
    while (this.#active.size > 0) yield;
    try {
      this.#throwIfFailed();
    } finally {
      this.#closed = true;
      this.#mailbox.close();
    }
  }

  *#execute(operation: Operation): Coroutine {
    const deadline = performance.now() + operation.timeoutMs;
    this.#active.add(operation);
    try {
      // Collectives take turns, because each may read what the one before it writes.
      while (isCollective(operation) && [...this.#active].find(isCollective) !== operation) yield;
      this.#throwIfFailed();
      if (operation.kind === "pointToPoint") yield* this.#transfer(operation, deadline);
      else if (operation.kind === "objects") yield* this.#exchangeObjects(operation, deadline);
      else yield* this.#collective(operation, deadline);
    } catch (error) {
      this.fail(asDistError(error));
      throw this.#failure;
    } finally {
      this.#active.delete(operation);
    }
  }

  *#collective(operation: Collective, deadline: number): Coroutine {
    const size = this.#group.worldRanks.length;
    const messages = yield* this.#allToAll(operation, outgoingBlocks(operation, size), deadline);
    for (const { from, blocks } of messages) {
      const actual = blocks.map(({ length }) => length).join();
      const expected = expectedLengths(operation, from, size).join();
      this.#checkMatch(from, `[${actual}] bytes`, `[${expected}] bytes`);
    }
    writeOutputs(operation, messages);
  }

  *#exchangeObjects(operation: ObjectExchange, deadline: number): Coroutine {
    const { sends, receives, label } = operation;
    if (isCollective(operation)) {
      const byRank = this.#group.worldRanks.map((): Uint8Array[] => []);
      for (const { peer, bytes } of sends) byRank[peer].push(bytes);
      const messages = yield* this.#allToAll(operation, byRank, deadline);
      for (const receive of receives) receive.bytes = messages[receive.peer].blocks[0];
      return;
    }
    const envelope: Envelope = { tag: "object", signature: JSON.stringify({ label }) };
    for (const { peer, bytes } of sends) this.#mailbox.post(peer, { ...envelope, blocks: [bytes] });
    const expected = receives.map(({ peer }) => ({ ...envelope, peer }));
    const messages = yield* this.#receive(expected, deadline);
    messages.forEach(({ blocks }, index) => (receives[index].bytes = blocks[0]));
  }

  *#transfer({ transfers, label }: PointToPoint, deadline: number): Coroutine {
    const envelopeOf = ({ tag, view: { dtype, count } }: Transfer): Envelope => ({
      tag,
      signature: JSON.stringify({ dtype, count, label }),
    });
    for (const send of transfers.filter(({ direction }) => direction === "send")) {
      this.#mailbox.post(send.peer, { ...envelopeOf(send), blocks: [pack(send.view)] });
    }
    const receives = transfers.filter(({ direction }) => direction === "recv");
    const expected = receives.map((receive) => ({ ...envelopeOf(receive), peer: receive.peer }));
    const messages = yield* this.#receive(expected, deadline);
    messages.forEach(({ from, blocks }, index) => {
      unpack(blocks[0], receives[index].view);
      receives[index].peer = from;
    });
  }

  /** Every rank sends every rank a message, even one with no blocks, so that all see a mismatch. */
  *#allToAll(
    operation: Collective | ObjectExchange,
    blocksByRank: Uint8Array[][],
    deadline: number,
  ): Coroutine<Received<DataMessage>[]> {
    const envelope: Envelope = { tag: "collective", signature: signatureOf(operation) };
    const factor = operation.kind === "collective" ? operation.factor : 1;
    blocksByRank.forEach((blocks, peer) =>
      this.#mailbox.post(peer, { ...envelope, blocks, factor }),
    );
    const expected = blocksByRank.map((_, peer) => ({ ...envelope, peer }));
    return yield* this.#receive(expected, deadline);
  }

  /** Waits for all of the expected messages, and gives them in the same order. */
  *#receive(expected: Expected[], deadline: number): Coroutine<Received<DataMessage>[]> {
    const messages: (Received<DataMessage> | undefined)[] = [];
    for (;;) {
      expected.forEach((one, index) => (messages[index] ??= this.#tryReceive(one)));
      if (messages.every((message) => message !== undefined)) return messages;
      this.#throwIfFailed();
      const missing = expected.filter((_, index) => !messages[index]);
      const peers = missing.map(({ peer }) => peer).filter((peer) => peer !== ANY_RANK);
      const lost = peers.filter((peer) => this.#mailbox.departed.has(peer));
      if (lost.length > 0) throw this.#error("ERR_DIST_PEER_LOST", lost, "left the group");
      if (performance.now() > deadline) {
        throw this.#error("ERR_DIST_TIMEOUT", peers, "came too late");
      }
      yield;
    }
  }

  #tryReceive({ peer, tag, signature }: Expected): Received<DataMessage> | undefined {
    const message = this.#mailbox.take(
      (other): other is Received<DataMessage> =>
        other.tag === tag && (peer === ANY_RANK || other.from === peer),
    );
    if (message) this.#checkMatch(message.from, message.signature, signature);
    return message;
  }

  #checkMatch(peer: number, theirs: string, ours: string): void {
    if (theirs === ours) return;
    throw this.#error("ERR_DIST_MISMATCH", [peer], `has ${theirs}, not ${ours}`);
  }

  /** Throws the group's failure, whether this rank found it or another rank reported it. */
  #throwIfFailed(): void {
    const failure = this.#mailbox.take((message) => message.tag === "failure")?.failure;
    if (failure) this.fail(new DistError(failure.code, failure.message, failure));
    if (this.#failure) throw this.#failure;
  }

  #error(code: DistErrorCode, peers: number[], what: string): DistError {
    const worldRanks = peers.map((peer) => this.#group.worldRanks[peer]);
    const who = worldRanks.map((rank) => `rank ${rank}`).join(" and ") || "every rank";
    return new DistError(code, `${who} ${what}`, { worldRanks });
  }
}
