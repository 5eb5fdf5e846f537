// The link of a launcher whose coordinator is in another launcher, reached through that one's store.
import { randomUUID } from "node:crypto";
import type { TcpStore } from "@rankwise/store";
import { silenceLimitMs, type RendezvousConfig } from "../job/config.js";
import { COORDINATOR, push, consume, queueKey, type FromNode, type ToNode } from "./queues.js";
import type { FinalInstruction, CoordinatorLink, NodeHandle } from "./protocol.js";
import { probeForOlderCoordinator } from "./versions.js";

export function remoteLink(
  store: TcpStore,
  self: NodeHandle,
  config: RendezvousConfig,
): CoordinatorLink {
  const from = randomUUID();
  const answered = new AbortController();
  let missedHeartbeats = 0;
  let isOver = false;

  function end(instruction?: FinalInstruction): void {
    if (instruction && !isOver) self.send(instruction);
    isOver = true;
    clearInterval(heartbeat);
    // Not awaited: if the network is cut, closing lasts until the last messages time out.
    void store.close();
  }
  function lose(how: string): void {
    end({
      type: "dropped",
      reason: `the coordinator at ${store.host}, port ${store.port}, ${how}`,
    });
  }
  function send(message: FromNode): void {
    push(store, COORDINATOR, { from, ...message }).catch(() => lose("is gone"));
  }

  const heartbeat = setInterval(() => {
    if (missedHeartbeats++ < config.maxMissedHeartbeats) send({ type: "heartbeat" });
    else lose(`was silent for ${silenceLimitMs(config) / 1000} s`);
  }, config.heartbeatMs);

  send({ type: "join", node: self.node });
  void probeForOlderCoordinator(store, store.host, answered.signal).then((failure) => {
    if (failure) end({ type: "finish", failure });
  });
  void consume(store, queueKey(from), (received) => {
    const message = received as ToNode;
    answered.abort();
    missedHeartbeats = 0;
    if (isOver || message.type === "heartbeat") return;
    if (message.type !== "finish" && message.type !== "dropped") return self.send(message);
    send({ type: "goodbye" });
    end(message);
  }).then(() => lose("is gone"));

  return { masterAddr: store.host, report: send, close: async () => end() };
}
