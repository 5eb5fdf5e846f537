// The store's queues as mailboxes: one for the coordinator, and one for each connected launcher.
import type { Store } from "@rankwise/store";
import type { NodeInfo, Order, Report } from "./protocol.js";

/** Launchers whose messages differ never share a mailbox, so they never misread each other. */
const PREFIX = "rankwise-launcher/1/";

export const COORDINATOR = "coordinator";

type Heartbeat = { readonly type: "heartbeat" };

export type FromNode =
  | { readonly type: "join"; readonly node: NodeInfo }
  /** The node has its last order, so the store may close. */
  | { readonly type: "goodbye" }
  | Heartbeat
  | Report;

/** `from` is the sender's mailbox. */
export type ToCoordinator = FromNode & { readonly from: string };

export type ToNode = Heartbeat | Order;

export const post = (
  store: Store,
  mailbox: string,
  message: ToCoordinator | ToNode,
): Promise<void> => store.queuePush(PREFIX + mailbox, JSON.stringify(message));

/** Hands over each message in turn, until the store closes or its connection fails. */
export async function readMail(
  store: Store,
  mailbox: string,
  deliver: (message: unknown) => void,
): Promise<void> {
  const next = () => store.queuePop(PREFIX + mailbox, { timeoutMs: Infinity }).catch(() => null);
  for (let bytes = await next(); bytes; bytes = await next()) deliver(JSON.parse(bytes.toString()));
}
