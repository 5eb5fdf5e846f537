// The link of a launcher whose coordinator is in another launcher, reached through that one's store.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { TcpStore } from "@rankwise/store";
import type { RendezvousConfig } from "../job/config.js";
import { COORDINATOR, post, readMail, type ToNode } from "./mail.js";
import type { LastOrder, Link, Member } from "./protocol.js";

/** How long a parting message may hold up the exit of a launcher whose connection is dead. */
const PARTING_MS = 2_000;

export function guestLink(store: TcpStore, self: Member, config: RendezvousConfig): Link {
  const from = randomUUID();
  const coordinator = `the coordinator at ${store.host}, port ${store.port},`;
  let lastSent = post(store, COORDINATOR, { from, type: "join", node: self.node });
  let missedHeartbeats = 0;
  let isOver = false;

  const end = (order: LastOrder) => {
    if (isOver) return;
    isOver = true;
    clearInterval(heartbeat);
    self.send(order);
  };
  const heartbeat = setInterval(() => {
    const { heartbeatMs, maxMissedHeartbeats } = config;
    if (missedHeartbeats++ < maxMissedHeartbeats) {
      return void post(store, COORDINATOR, { from, type: "heartbeat" });
    }
    const silence = (heartbeatMs * maxMissedHeartbeats) / 1000;
    end({ type: "dropped", reason: `${coordinator} was silent for ${silence} s` });
  }, config.heartbeatMs);

  void readMail(store, from, (mail) => {
    const message = mail as ToNode;
    missedHeartbeats = 0;
    if (isOver || message.type === "heartbeat") return;
    if (message.type !== "finish" && message.type !== "dropped") return self.send(message);
    lastSent = post(store, COORDINATOR, { from, type: "goodbye" });
    end(message);
  }).then(() => end({ type: "dropped", reason: `${coordinator} is gone` }));

  return {
    masterAddr: store.host,
    report(report) {
      if (!isOver) lastSent = post(store, COORDINATOR, { from, ...report });
    },
    async close() {
      isOver = true;
      clearInterval(heartbeat);
      await Promise.race([lastSent, sleep(PARTING_MS, undefined, { ref: false })]);
      await store.close();
    },
  };
}
