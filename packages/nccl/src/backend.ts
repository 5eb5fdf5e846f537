// `nccl()`: checks the host, lets the ranks agree on their settings, and connects the world.
import { inspect } from "node:util";
import { DistError } from "@rankwise/core";
import type { Backend, Communicator, ConnectContext, ControlPlane } from "@rankwise/core/backend";
import { glooTcp } from "@rankwise/gloo-tcp";
import { NcclCommunicator } from "./communicator.js";
import type { WorldSettings } from "./communicator.js";
import { invalidArgument, messageOf } from "./errors.js";
import { checkDeviceExists, checkDeviceIndex, ncclInfo } from "./libraries.js";

export interface NcclOptions {
  /** The GPU's index. Defaults to the rank's number on its host, `LOCAL_RANK`. */
  device?: number | undefined;
  /**
   * Whether the ranks compare each call on the host while its kernel runs, so that a mismatch is an
   * error and never a result. True unless given, and the same on every rank.
   */
  checkCalls?: boolean | undefined;
  /** A rank that is silent for this long is lost. 30 000 unless given here or to `glooTcp()`. */
  heartbeatTimeoutMs?: number | undefined;
}

interface Settings {
  readonly device: number | undefined;
  readonly checkCalls: boolean;
  readonly heartbeatTimeoutMs: number | undefined;
}

/** Raise it when the messages between ranks change, or the NCCL calls that an operation turns into. */
const WIRE_VERSION = 3;

/** What a rank tells the others through the store. */
interface Offer {
  readonly wireVersion: number;
  /** What all ranks must have alike. */
  readonly terms: string;
}

function checkOptions(options: NcclOptions): Settings {
  if (typeof options !== "object" || options === null) {
    throw invalidArgument(`nccl() takes an options object, but got ${inspect(options)}`);
  }
  const { device, checkCalls = true, heartbeatTimeoutMs, ...unknown } = options;
  for (const name in unknown) throw invalidArgument(`nccl() has no option "${name}"`);
  checkDeviceIndex(device);
  if (typeof checkCalls !== "boolean") {
    throw invalidArgument(`checkCalls must be true or false, but is ${inspect(checkCalls)}`);
  }
  const isTimeout = typeof heartbeatTimeoutMs === "number" && heartbeatTimeoutMs > 0;
  if (heartbeatTimeoutMs !== undefined && !isTimeout) {
    throw invalidArgument(
      `heartbeatTimeoutMs must be a number above 0, but is ${inspect(heartbeatTimeoutMs)}`,
    );
  }
  return {
    device,
    checkCalls,
    heartbeatTimeoutMs: heartbeatTimeoutMs && Math.max(heartbeatTimeoutMs, 1),
  };
}

function checkEnvironment(
  { NCCL_COMM_BLOCKING, NCCL_COMM_ID }: NodeJS.ProcessEnv,
  version: string,
): void {
  // A thread that is blocked in an older NCCL cannot be aborted.
  if (Number(NCCL_COMM_BLOCKING) === 1 && /^2\.(19|20|21)\./.test(version)) {
    throw new Error(
      "with NCCL_COMM_BLOCKING=1 before NCCL 2.22, a call on a lost rank would hang. Unset it",
    );
  }
  if (NCCL_COMM_ID !== undefined) {
    throw new Error(
      "NCCL_COMM_ID gives all communicators one id, and a group has several. Unset it",
    );
  }
}

async function checkAgreement(context: ConnectContext, settings: WorldSettings): Promise<void> {
  const { version, checkCalls, heartbeatTimeoutMs = 30_000 } = settings;
  const terms = `NCCL ${version}, checkCalls ${checkCalls} and heartbeatTimeoutMs ${heartbeatTimeoutMs}`;
  const own: Offer = { wireVersion: WIRE_VERSION, terms };
  const texts = await context.exchange("control", JSON.stringify(own));
  const offers = texts.map((text) => JSON.parse(text) as Offer);
  const otherVersion = offers.findIndex((other) => other.wireVersion !== offers[0]!.wireVersion);
  if (otherVersion >= 0) {
    const message =
      `rank 0 speaks version ${offers[0]!.wireVersion} of the NCCL backend's protocol, but rank ${otherVersion} ` +
      `speaks version ${offers[otherVersion]!.wireVersion}. Install the same version of @rankwise/nccl everywhere`;
    throw new DistError("ERR_DIST_RENDEZVOUS", message, { ranks: [otherVersion] });
  }
  const otherTerms = offers.findIndex((other) => other.terms !== offers[0]!.terms);
  if (otherTerms >= 0) {
    const message = `rank 0 has ${offers[0]!.terms}, but rank ${otherTerms} has ${offers[otherTerms]!.terms}. They must be the same`;
    throw new DistError("ERR_DIST_RENDEZVOUS", message, { ranks: [otherTerms] });
  }
}

async function startControlPlane(
  context: ConnectContext,
  settings: WorldSettings,
): Promise<ControlPlane> {
  const own = await glooTcp({ heartbeatTimeoutMs: settings.heartbeatTimeoutMs }).connect(context);
  return own.controlPlane!;
}

async function connect(context: ConnectContext, options: Settings): Promise<Communicator> {
  const { rank, members, timeoutMs, signal } = context;
  const { device = context.localRank } = options;
  let controlPlane: ControlPlane | undefined;
  const giveUp = (): void => controlPlane?.fail(signal!.reason as DistError);
  signal?.addEventListener("abort", giveUp);
  try {
    const { version, devices, reason } = ncclInfo();
    if (reason) throw new Error(reason);
    checkDeviceExists(device, devices);
    checkEnvironment(process.env, version!);
    const settings = { ...options, version: version!, device };
    await checkAgreement(context, settings);
    controlPlane = context.controlPlane ?? (await startControlPlane(context, settings));
    const worldRanks = [...members.keys()];
    const world = new NcclCommunicator(settings, controlPlane, { rank, worldRanks });
    await world.setUp(timeoutMs);
    return world;
  } catch (cause) {
    const message = `the NCCL backend cannot start on rank ${rank} (host ${members[rank]!.host}): ${messageOf(cause)}`;
    const error =
      cause instanceof DistError
        ? cause
        : new DistError("ERR_DIST_BACKEND", message, { ranks: [rank], cause });
    controlPlane?.fail(error);
    await controlPlane?.close().done.catch(() => {});
    throw error;
  } finally {
    signal?.removeEventListener("abort", giveUp);
  }
}

/** The backend for `CudaTensor`s. With no CPU backend beside it, it takes host arrays too. */
export function nccl(options: NcclOptions = {}): Backend {
  const settings = checkOptions(options);
  return {
    name: "nccl",
    interfaceVersion: 1,
    devices: ["cuda", "cpu"],
    capabilities: {
      // A probe would not see the tensors that NCCL carries.
      methods: glooTcp().capabilities?.methods?.filter((method) => method !== "probe"),
      streams: true,
    },
    connect: (context) => connect(context, settings),
  };
}
