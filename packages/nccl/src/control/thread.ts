// The control thread of one world. It runs the mesh and each group's watchdog, whatever the calling
// thread is doing.
import { receiveMessageOnPort, workerData } from "node:worker_threads";
import { messageOf } from "../errors.js";
import { native } from "../native.js";
import { Mesh } from "./mesh.js";
import type { ControlData, ControlEvent, GroupSetup, PeerMessage, Request } from "./messages.js";
import { Roster } from "./roster.js";
import { Watchdog } from "./watchdog.js";

const PATROL_EVERY_MS = 20;

const { settings, port } = workerData as ControlData;
const watchdogs = new Map<bigint, Watchdog>();
/** Messages for groups that this rank has not made yet. */
const early = new Map<bigint, [from: number, message: PeerMessage][]>();
const ended = new Set<bigint>();

const emit = (event: ControlEvent): void => port.postMessage(event);

function guarded(watchdog: Watchdog, step: () => void): void {
  try {
    step();
  } catch (error) {
    watchdog.failWith(error);
  }
}

function deliver(from: number, group: bigint, message: PeerMessage): void {
  const watchdog = watchdogs.get(group);
  if (watchdog) {
    guarded(watchdog, () => watchdog.onMessage(watchdog.setup.worldRanks.indexOf(from), message));
    if (/^(leaving|released|failed|left)$/.test(message.kind)) setImmediate(patrol);
  } else if (!ended.has(group)) {
    if (!early.has(group)) early.set(group, []);
    early.get(group)!.push([from, message]);
  }
}

const mesh = new Mesh(settings, {
  onMessage: deliver,
  onLost(worldRank) {
    for (const watchdog of watchdogs.values()) {
      const rank = watchdog.setup.worldRanks.indexOf(worldRank);
      if (rank >= 0) watchdog.onLost(rank);
    }
  },
});

function open(setup: GroupSetup): void {
  const { id } = setup;
  const roster = new Roster(setup, settings, mesh);
  const watchdog = new Watchdog(setup, settings, roster, (event) => emit({ ...event, group: id }));
  watchdogs.set(id, watchdog);
  for (const [from, message] of early.get(id) ?? []) deliver(from, id, message);
  early.delete(id);
  for (const peer of roster.others) if (roster.lossOf(peer)) watchdog.onLost(peer);
}

async function end({ id, handle }: GroupSetup): Promise<void> {
  watchdogs.delete(id);
  ended.add(id);
  // First, since the process may exit as soon as its last group has closed.
  if (watchdogs.size === 0) await mesh.close();
  native().close(handle);
}

function answer(step: Promise<number | void>): void {
  step.then(
    (listening) => emit({ kind: "ready", port: listening ?? 0 }),
    (error) => emit({ kind: "broken", reason: messageOf(error) }),
  );
}

function serve(request: Request): void {
  if (request.kind === "connect") return answer(mesh.connect(request.addresses));
  if (request.kind === "open") return open(request.setup);
  const watchdog = watchdogs.get(request.group);
  if (watchdog) guarded(watchdog, () => watchdog.onRequest(request));
  if (request.kind === "close") setImmediate(patrol);
}

function patrol(): void {
  // Read first: a call is in the ledger only after its announcement has been posted.
  const rounds = [...watchdogs.values()].map(
    (watchdog) => [watchdog, watchdog.ledger.sequence] as const,
  );
  for (let next; (next = receiveMessageOnPort(port));) serve(next.message as Request);
  for (const [watchdog, sequence] of rounds) {
    guarded(watchdog, () => watchdog.patrol(sequence));
    if (watchdog.finishClosing()) void end(watchdog.setup);
  }
}

// A calling thread may be blocked until a watchdog lets it go, so this thread must outlive any error.
process.on("uncaughtException", (error) => {
  for (const watchdog of watchdogs.values()) watchdog.failWith(error);
});
port.on("message", serve);
setInterval(() => {
  // Only from this timer, since the sockets are read between any two of its turns.
  for (const watchdog of watchdogs.values()) watchdog.renewLease();
  patrol();
}, PATROL_EVERY_MS);
answer(mesh.listen());
