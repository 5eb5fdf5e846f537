// Carries messages over the store's queues: one for the coordinator, and one for each other launcher.
import type { Store } from "@rankwise/store";
import type { NodeInfo, Instruction, Report } from "./protocol.js";

/** Rises with any change to the messages. versions.ts says what must stay the same. */
export const PROTOCOL_VERSION = 4;

/** Holds the protocol's version, so that launchers of different versions never share a queue. */
export const queueKey = (queue: string, version = PROTOCOL_VERSION): string =>
  `rankwise-launcher/${version}/${queue}`;

export const COORDINATOR = "coordinator";

type Heartbeat = { readonly type: "heartbeat" };

export type FromNode =
  | { readonly type: "join"; readonly node: NodeInfo }
  /** The node has received its final instruction, so the store may close. */
  | { readonly type: "goodbye" }
  | Heartbeat
  | Report;

/** `from` is the sender's own queue. */
export type ToCoordinator = FromNode & { readonly from: string };

export type ToNode = Heartbeat | Instruction;

export const push = (store: Store, queue: string, message: ToCoordinator | ToNode): Promise<void> =>
  store.queuePush(queueKey(queue), JSON.stringify(message));

/** Hands over each message in turn, until the store closes or its connection fails. */
export async function consume(
  store: Store,
  key: string,
  deliver: (message: unknown) => void,
): Promise<void> {
  const next = () => store.queuePop(key, { timeoutMs: Infinity }).catch(() => null);
  for (let bytes = await next(); bytes; bytes = await next()) deliver(JSON.parse(bytes.toString()));
}
