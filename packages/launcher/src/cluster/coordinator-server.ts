// The coordinator's side of the other nodes' connections: it checks their flags and heartbeats.
import type { Store } from "@rankwise/store";
import { silenceLimitMs, type RendezvousConfig } from "../job/config.js";
import { nodeFailure } from "../job/failure.js";
import type { Coordinator } from "./coordinator.js";
import { COORDINATOR, push, consume, queueKey, type ToCoordinator, type ToNode } from "./queues.js";
import type { NodeHandle, NodeInfo } from "./protocol.js";
import { refuseOlderLaunchers } from "./versions.js";

interface RemoteNode extends NodeHandle {
  missedHeartbeats: number;
  /** The node that already holds this one's node rank. If it still beats, this one is refused. */
  conflict?: RemoteNode | undefined;
}

export class CoordinatorServer {
  readonly #store: Store;
  readonly #coordinator: Coordinator;
  readonly #own: NodeInfo;
  readonly #remotes = new Map<string, RemoteNode>();
  readonly #heartbeat: NodeJS.Timeout;
  #onEmpty: (() => void) | undefined;

  constructor(store: Store, coordinator: Coordinator, own: NodeInfo, config: RendezvousConfig) {
    this.#store = store;
    this.#coordinator = coordinator;
    this.#own = own;
    this.#heartbeat = setInterval(() => this.#beat(config), config.heartbeatMs);
    void consume(store, queueKey(COORDINATOR), (message) =>
      this.#receive(message as ToCoordinator),
    );
    refuseOlderLaunchers(store, own.host);
  }

  /** Waits until every node has received its final instruction or has fallen silent. */
  async close(): Promise<void> {
    if (this.#remotes.size > 0) await new Promise<void>((resolve) => (this.#onEmpty = resolve));
    clearInterval(this.#heartbeat);
  }

  #receive(message: ToCoordinator): void {
    if (message.type === "join") return this.#open(message.from, message.node);
    const remote = this.#remotes.get(message.from);
    if (!remote) return;
    remote.missedHeartbeats = 0;
    if (message.type === "heartbeat") this.#refuseConflictsWith(remote);
    else if (message.type === "goodbye") this.#disconnect(message.from, "left");
    else if (message.type === "leave") this.#disconnect(message.from, message.reason);
    else this.#coordinator.receive(remote, message);
  }

  #open(queue: string, node: NodeInfo): void {
    for (const [earlier, remote] of this.#remotes) {
      if (remote.node.id === node.id) this.#disconnect(earlier, "lost its connection");
    }
    const remote: RemoteNode = {
      node,
      missedHeartbeats: 0,
      send: (instruction) => this.#push(queue, instruction),
    };
    this.#remotes.set(queue, remote);
    const { agreed, host } = this.#own;
    const flag = Object.keys(agreed).find((name) => agreed[name] !== node.agreed[name]);
    if (flag)
      refuse(remote, `${flag} is ${node.agreed[flag]} here, but ${agreed[flag]} on ${host}`);
    else this.#admit(remote);
  }

  #admit(remote: RemoteNode): void {
    const { nodeRank } = remote.node;
    remote.conflict = [...this.#remotes.values()].find(
      (other) =>
        nodeRank !== undefined && other.node.nodeRank === nodeRank && this.#coordinator.has(other),
    );
    if (!remote.conflict) this.#coordinator.join(remote);
  }

  #refuseConflictsWith(holder: RemoteNode): void {
    const { nodeRank, host } = holder.node;
    for (const remote of this.#remotes.values()) {
      if (remote.conflict === holder) refuse(remote, `--node-rank ${nodeRank} is taken by ${host}`);
    }
  }

  #disconnect(queue: string, reason: string): void {
    const gone = this.#remotes.get(queue);
    if (!gone) return;
    this.#remotes.delete(queue);
    this.#coordinator.receive(gone, { type: "leave", reason });
    for (const remote of this.#remotes.values()) if (remote.conflict === gone) this.#admit(remote);
    if (this.#remotes.size === 0) this.#onEmpty?.();
  }

  /** A failed push is ignored: the node then misses heartbeats, and gives up by itself. */
  #push(queue: string, message: ToNode): void {
    push(this.#store, queue, message).catch(() => {});
  }

  /** Counting beats, not seconds, keeps a pause of this process from timing other nodes out. */
  #beat(config: RendezvousConfig): void {
    for (const [queue, remote] of this.#remotes) {
      if (remote.missedHeartbeats++ < config.maxMissedHeartbeats) {
        this.#push(queue, { type: "heartbeat" });
        continue;
      }
      const reason = `was silent for ${silenceLimitMs(config) / 1000} s`;
      remote.send({ type: "dropped", reason: `this node ${reason}, and the job dropped it` });
      this.#disconnect(queue, reason);
    }
  }
}

function refuse(remote: RemoteNode, reason: string): void {
  remote.conflict = undefined;
  remote.send({ type: "finish", failure: nodeFailure(reason) });
}
