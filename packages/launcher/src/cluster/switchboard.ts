// The coordinator's side of the other nodes' connections: it vets them, and notices their silence.
import type { Store } from "@rankwise/store";
import { silenceLimitMs, type RendezvousConfig } from "../job/config.js";
import { nodeFailure } from "../job/failure.js";
import type { Coordinator } from "./coordinator.js";
import { COORDINATOR, post, readMail, type ToCoordinator, type ToNode } from "./mail.js";
import type { Member, NodeInfo } from "./protocol.js";

interface Line extends Member {
  missedHeartbeats: number;
  /** The line that holds the node rank which this one claims. It is dead, or this one is wrong. */
  rival?: Line | undefined;
}

export class Switchboard {
  readonly #store: Store;
  readonly #coordinator: Coordinator;
  readonly #own: NodeInfo;
  readonly #lines = new Map<string, Line>();
  readonly #heartbeat: NodeJS.Timeout;
  #onEmpty: (() => void) | undefined;

  constructor(store: Store, coordinator: Coordinator, own: NodeInfo, config: RendezvousConfig) {
    this.#store = store;
    this.#coordinator = coordinator;
    this.#own = own;
    this.#heartbeat = setInterval(() => this.#beat(config), config.heartbeatMs);
    void readMail(store, COORDINATOR, (message) => this.#receive(message as ToCoordinator));
  }

  /** Waits until every node has its last order or has fallen silent. */
  async close(): Promise<void> {
    if (this.#lines.size > 0) await new Promise<void>((resolve) => (this.#onEmpty = resolve));
    clearInterval(this.#heartbeat);
  }

  #receive(message: ToCoordinator): void {
    if (message.type === "join") return this.#open(message.from, message.node);
    const line = this.#lines.get(message.from);
    if (!line) return;
    line.missedHeartbeats = 0;
    if (message.type === "heartbeat") this.#refuseRivalsOf(line);
    else if (message.type === "goodbye") this.#hangUp(message.from, "left");
    else if (message.type === "leave") this.#hangUp(message.from, message.reason);
    else this.#coordinator.receive(line, message);
  }

  #open(mailbox: string, node: NodeInfo): void {
    for (const [earlier, line] of this.#lines) {
      if (line.node.id === node.id) this.#hangUp(earlier, "lost its connection");
    }
    const line: Line = {
      node,
      missedHeartbeats: 0,
      send: (order) => this.#post(mailbox, order),
    };
    this.#lines.set(mailbox, line);
    const { agreed, host } = this.#own;
    const flag = Object.keys(agreed).find((name) => agreed[name] !== node.agreed[name]);
    if (flag) refuse(line, `${flag} is ${node.agreed[flag]} here, but ${agreed[flag]} on ${host}`);
    else this.#seat(line);
  }

  #seat(line: Line): void {
    const { nodeRank } = line.node;
    line.rival = [...this.#lines.values()].find(
      (other) =>
        nodeRank !== undefined && other.node.nodeRank === nodeRank && this.#coordinator.has(other),
    );
    if (!line.rival) this.#coordinator.join(line);
  }

  #refuseRivalsOf(holder: Line): void {
    const { nodeRank, host } = holder.node;
    for (const line of this.#lines.values()) {
      if (line.rival === holder) refuse(line, `--node-rank ${nodeRank} is taken by ${host}`);
    }
  }

  #hangUp(mailbox: string, reason: string): void {
    const gone = this.#lines.get(mailbox);
    if (!gone) return;
    this.#lines.delete(mailbox);
    this.#coordinator.receive(gone, { type: "leave", reason });
    for (const line of this.#lines.values()) if (line.rival === gone) this.#seat(line);
    if (this.#lines.size === 0) this.#onEmpty?.();
  }

  /** A node whose mail cannot be sent notices the silence by itself. */
  #post(mailbox: string, message: ToNode): void {
    post(this.#store, mailbox, message).catch(() => {});
  }

  /** Counting beats, not seconds, keeps a pause of this process from condemning the others. */
  #beat(config: RendezvousConfig): void {
    for (const [mailbox, line] of this.#lines) {
      if (line.missedHeartbeats++ < config.maxMissedHeartbeats) {
        this.#post(mailbox, { type: "heartbeat" });
        continue;
      }
      const reason = `was silent for ${silenceLimitMs(config) / 1000} s`;
      line.send({ type: "dropped", reason: `this node ${reason}, and the job dropped it` });
      this.#hangUp(mailbox, reason);
    }
  }
}

function refuse(line: Line, reason: string): void {
  line.rival = undefined;
  line.send({ type: "finish", failure: nodeFailure(reason) });
}
