// `nccl()`: checks the host, lets the ranks agree on their settings, and connects the world.
import { inspect } from "node:util";
import { DistError } from "@rankwise/core";
import { watchSignals } from "@rankwise/core/backend";
import type { Backend, Communicator, ConnectContext } from "@rankwise/core/backend";
import { NcclCommunicator } from "./communicator.js";
import { Control } from "./control/client.js";
import type { Address } from "./control/messages.js";
import { invalidArgument, messageOf } from "./errors.js";
import { checkDeviceExists, checkDeviceIndex, ncclInfo } from "./libraries.js";
import { native } from "./native.js";

export interface NcclOptions {
  /** The GPU's index. Defaults to the rank's number on its host, `LOCAL_RANK`. */
  device?: number | undefined;
  /**
   * Whether the ranks compare each call on the host while its kernel runs, so that a mismatch is an
   * error and never a result. True unless given, and the same on every rank.
   */
  checkCalls?: boolean | undefined;
  /** A rank that is silent for this long is lost. 30 000 unless given. */
  heartbeatTimeoutMs?: number | undefined;
}

interface Settings {
  readonly device: number | undefined;
  readonly checkCalls: boolean;
  readonly heartbeatTimeoutMs: number;
}

/** Raise it when the control messages change, or the NCCL calls that an operation turns into. */
const WIRE_VERSION = 1;

/** What a rank tells the others through the store. */
interface Card extends Address {
  readonly wireVersion: number;
  /** What all ranks must have alike. */
  readonly terms: string;
}

function checkOptions(options: NcclOptions): Settings {
  if (typeof options !== "object" || options === null) {
    throw invalidArgument(`nccl() takes an options object, but got ${inspect(options)}`);
  }
  const { device, checkCalls = true, heartbeatTimeoutMs = 30_000, ...unknown } = options;
  for (const name in unknown) throw invalidArgument(`nccl() has no option "${name}"`);
  checkDeviceIndex(device);
  if (typeof checkCalls !== "boolean") {
    throw invalidArgument(`checkCalls must be true or false, but is ${inspect(checkCalls)}`);
  }
  if (typeof heartbeatTimeoutMs !== "number" || !(heartbeatTimeoutMs > 0)) {
    throw invalidArgument(
      `heartbeatTimeoutMs must be a number above 0, but is ${inspect(heartbeatTimeoutMs)}`,
    );
  }
  return { device, checkCalls, heartbeatTimeoutMs };
}

function checkEnvironment({ NCCL_COMM_BLOCKING, NCCL_COMM_ID }: NodeJS.ProcessEnv): void {
  if (Number(NCCL_COMM_BLOCKING) === 1) {
    throw new Error("with NCCL_COMM_BLOCKING=1, a call on a lost rank would hang. Unset it");
  }
  if (NCCL_COMM_ID !== undefined) {
    throw new Error(
      "NCCL_COMM_ID gives all communicators one id, and a group has several. Unset it",
    );
  }
}

async function meet(context: ConnectContext, control: Control, terms: string): Promise<void> {
  const port = await control.listening;
  const card: Card = { wireVersion: WIRE_VERSION, host: context.localAddress, port, terms };
  const texts = await context.exchange("control", JSON.stringify(card));
  const cards = texts.map((text) => JSON.parse(text) as Card);
  const alien = cards.findIndex((other) => other.wireVersion !== cards[0]!.wireVersion);
  if (alien >= 0) {
    const message =
      `rank 0 speaks version ${cards[0]!.wireVersion} of the NCCL backend's protocol, but rank ${alien} ` +
      `speaks version ${cards[alien]!.wireVersion}. Install the same version of @rankwise/nccl everywhere`;
    throw new DistError("ERR_DIST_RENDEZVOUS", message, { ranks: [alien] });
  }
  const odd = cards.findIndex((other) => other.terms !== cards[0]!.terms);
  if (odd >= 0) {
    const message = `rank 0 has ${cards[0]!.terms}, but rank ${odd} has ${cards[odd]!.terms}. They must be the same`;
    throw new DistError("ERR_DIST_RENDEZVOUS", message, { ranks: [odd] });
  }
  await control.connect(cards);
}

async function connect(context: ConnectContext, settings: Settings): Promise<Communicator> {
  const { rank, members, localAddress, secret, timeoutMs, onFailure } = context;
  const { device = context.localRank, checkCalls, heartbeatTimeoutMs } = settings;
  const hosts = members.map(({ host }) => host);
  let control: Control | undefined;
  let world: NcclCommunicator;
  try {
    const { version, devices, reason } = ncclInfo();
    if (reason) throw new Error(reason);
    checkDeviceExists(device, devices);
    checkEnvironment(process.env);
    control = new Control({ rank, hosts, localAddress, secret, timeoutMs, heartbeatTimeoutMs });
    await meet(
      context,
      control,
      `NCCL ${version}, checkCalls ${checkCalls} and heartbeatTimeoutMs ${heartbeatTimeoutMs}`,
    );
    const details = { version: version!, device: `${device}`, checkCalls: `${checkCalls}` };
    const signals = watchSignals(context, native());
    void control.exited.then(() => signals.stop());
    world = new NcclCommunicator(
      { control, signals, device, checkCalls, details },
      { id: 0n, rank, worldRanks: [...hosts.keys()], onFailure },
    );
  } catch (cause) {
    await control?.terminate();
    if (cause instanceof DistError) throw cause;
    const message = `the NCCL backend cannot start on rank ${rank} (host ${hosts[rank]}): ${messageOf(cause)}`;
    throw new DistError("ERR_DIST_BACKEND", message, { ranks: [rank], cause });
  }
  try {
    await world.prepare(timeoutMs);
  } catch (error) {
    await world.close().done.catch(() => {});
    throw error;
  }
  return world;
}

/** The backend for `CudaTensor`s. With no CPU backend beside it, it takes host arrays too. */
export function nccl(options: NcclOptions = {}): Backend {
  const settings = checkOptions(options);
  return {
    name: "nccl",
    interfaceVersion: 1,
    devices: ["cuda", "cpu"],
    connect: (context) => connect(context, settings),
  };
}
