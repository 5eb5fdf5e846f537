// One group's share of the backend: it turns operations into messages, and handles their failure.
import { DistError } from "@rankwise/core";
import { ANY_RANK, pack, unpack } from "@rankwise/core/backend";
import { deliver, expectedLengths, outgoing } from "./collectives.ts";
import { Mailbox } from "./mailbox.ts";

/** What ranks must agree on. With the sequence in it, a call that one rank skipped is a mismatch. */
const describe = ({ sequence, method, dtype, op, root, label }) =>
  JSON.stringify({ sequence, method, dtype, op, root, label });

const describeTransfer = ({ label }, { dtype, count }) => JSON.stringify({ dtype, count, label });

export class FileCommunicator {
  details = { transport: "files" };
  #job;
  #group;
  #mailbox;
  #failure;
  #closed = false;
  /** The operations in progress, oldest first. */
  #active = new Set();

  constructor(job, group) {
    const pids = group.worldRanks.map((rank) => job.members[rank].pid);
    this.#job = job;
    this.#group = group;
    this.#mailbox = new Mailbox(`${job.prefix}-${group.id}`, group.rank, pids);
  }

  start(operation) {
    return this.#job.scheduler.start(this.#execute(operation), this.#mailbox);
  }

  run(operation) {
    this.start(operation).waitSync();
  }

  /** Nothing to send: this rank's next collective carries a number that gives the skip away. */
  skip() {}

  subgroup(group) {
    return new FileCommunicator(this.#job, group);
  }

  fail(failure) {
    if (this.#failure || this.#closed) return;
    this.#failure = failure;
    const { code, message, worldRanks } = failure;
    for (const peer of this.#group.worldRanks.keys()) {
      this.#mailbox.post(peer, { failure: { code, message, worldRanks } });
    }
    this.#group.onFailure(failure);
  }

  close() {
    return this.#job.scheduler.start(this.#finish(), this.#mailbox);
  }

  *#finish() {
    while (this.#active.size > 0) yield;
    try {
      this.#checkHealth();
    } finally {
      this.#closed = true;
      this.#mailbox.close();
    }
  }

  *#execute(operation) {
    const call = { operation, deadline: performance.now() + operation.timeoutMs };
    this.#active.add(operation);
    try {
      // Collectives take turns, because each may read what the one before it writes.
      const isCollective = ({ sequence }) => sequence > 0;
      while (isCollective(operation) && [...this.#active].find(isCollective) !== operation) yield;
      this.#checkHealth();
      if (operation.kind === "pointToPoint") yield* this.#transfer(call);
      else if (operation.kind === "objects") yield* this.#exchangeObjects(call);
      else yield* this.#collective(call);
    } catch (cause) {
      const isOurs = cause instanceof DistError;
      this.fail(isOurs ? cause : new DistError("ERR_DIST_BACKEND", cause.message, { cause }));
      throw this.#failure;
    } finally {
      this.#active.delete(operation);
    }
  }

  *#collective(call) {
    const { operation } = call;
    const size = this.#group.worldRanks.length;
    const messages = yield* this.#round(call, outgoing(operation, size));
    for (const { from, blocks } of messages) {
      const lengths = blocks.map(({ length }) => length);
      this.#agree(from, `[${lengths}] bytes`, `[${expectedLengths(operation, from, size)}] bytes`);
    }
    deliver(operation, messages);
  }

  *#exchangeObjects(call) {
    const { sequence, sends, receives, label } = call.operation;
    if (sequence > 0) {
      const byRank = this.#group.worldRanks.map(() => []);
      for (const { peer, bytes } of sends) byRank[peer].push(bytes);
      const messages = yield* this.#round(call, byRank);
      for (const receive of receives) [receive.bytes] = messages[receive.peer].blocks;
      return;
    }
    const terms = { topic: "object", signature: JSON.stringify({ label }) };
    for (const { peer, bytes } of sends) this.#mailbox.post(peer, { ...terms, bytes });
    const wanted = receives.map(({ peer }) => ({ ...terms, peer }));
    const messages = yield* this.#receive(call, wanted);
    messages.forEach(({ bytes }, index) => (receives[index].bytes = bytes));
  }

  *#transfer(call) {
    const { operation } = call;
    const termsOf = ({ peer, tag, view }) => {
      return { peer, topic: tag, signature: describeTransfer(operation, view) };
    };
    const receives = operation.transfers.filter(({ direction }) => direction === "recv");
    for (const send of operation.transfers.filter(({ direction }) => direction === "send")) {
      this.#mailbox.post(send.peer, { ...termsOf(send), bytes: pack(send.view) });
    }
    const messages = yield* this.#receive(call, receives.map(termsOf));
    messages.forEach(({ from, bytes }, index) => {
      unpack(bytes, receives[index].view);
      receives[index].peer = from;
    });
  }

  /** Everyone hears from everyone, if only with no blocks, so that no mismatch goes unseen. */
  *#round(call, blocksByRank) {
    const terms = { topic: "collective", signature: describe(call.operation) };
    const { factor } = call.operation;
    blocksByRank.forEach((blocks, peer) => this.#mailbox.post(peer, { ...terms, blocks, factor }));
    const wanted = blocksByRank.map((_, peer) => ({ ...terms, peer }));
    return yield* this.#receive(call, wanted);
  }

  /** Waits for a message for each `{ peer, topic, signature }`. */
  *#receive({ deadline }, wanted) {
    const messages = [];
    for (;;) {
      const missing = wanted.filter(({ peer, topic, signature }, index) => {
        const message = (messages[index] ??= this.#mailbox.take(
          (other) => other.topic === topic && (peer === ANY_RANK || other.from === peer),
        ));
        if (message) this.#agree(message.from, message.signature, signature);
        return !message;
      });
      if (missing.length === 0) return messages;
      this.#checkHealth();
      const peers = missing.map(({ peer }) => peer).filter((peer) => peer !== ANY_RANK);
      const lost = peers.filter((peer) => this.#mailbox.departed.has(peer));
      if (lost.length > 0) throw this.#error("ERR_DIST_PEER_LOST", lost, "left the group");
      if (performance.now() > deadline)
        throw this.#error("ERR_DIST_TIMEOUT", peers, "came too late");
      yield;
    }
  }

  #agree(peer, theirs, ours) {
    if (theirs !== ours)
      throw this.#error("ERR_DIST_MISMATCH", [peer], `has ${theirs}, not ${ours}`);
  }

  #checkHealth() {
    const { failure } = this.#mailbox.take((message) => message.failure) ?? {};
    if (failure) this.fail(new DistError(failure.code, failure.message, failure));
    if (this.#failure) throw this.#failure;
  }

  #error(code, peers, what) {
    const worldRanks = peers.map((peer) => this.#group.worldRanks[peer]);
    const who = worldRanks.map((rank) => `rank ${rank}`).join(" and ") || "every rank";
    return new DistError(code, `${who} ${what}`, { worldRanks });
  }
}
