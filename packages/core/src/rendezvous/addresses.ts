// Chooses the IP addresses that this process listens on and tells the other ranks.
import { readFileSync, readlinkSync } from "node:fs";
import { BlockList, isIP } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import { invalidArgument } from "../errors.js";
import { variable } from "./variables.js";

/** Where a process stands in the network. */
export interface Position {
  /** Equal for processes that share a loopback interface. */
  network: string;
  /** The local address of its connection to the store, where the store has one. */
  route?: string | undefined;
}

const LOOPBACK = "127.0.0.1";

const isLoopback = (address: string) => address === "::1" || /^(::ffff:)?127\./.test(address);
const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** Reads from /proc, which only Linux has. */
function fromProc(read: (path: string, encoding: "utf8") => string, path: string): string {
  try {
    return read(`/proc/${path}`, "utf8").trim();
  } catch {
    return "";
  }
}

/** A host's name is not enough: containers and network namespaces may share one. */
export const networkIdentity = () =>
  [
    hostname(),
    fromProc(readFileSync, "sys/kernel/random/boot_id"),
    fromProc(readlinkSync, "self/ns/net"),
  ].join(" ");

/** Gives one address or more. Most ranks are given an IP address, and so never load the resolver. */
export async function resolveHost(host: string): Promise<string[]> {
  if (isIP(host)) return [host];
  const { lookup } = await import("node:dns/promises");
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

/** Debian maps a host's own name to 127.0.1.1, where no other host could reach it. */
const isLoopbackAlias = (host: string, address: string) =>
  isLoopback(address) && !isIP(host) && !/(^|[.-])localhost\b/i.test(host);

/** `RANKWISE_LOCAL_ADDR`, resolved. */
export async function ownAddress(): Promise<string | undefined> {
  const host = variable("RANKWISE_LOCAL_ADDR");
  if (host === undefined) return undefined;
  const refuse = (cause?: unknown): never => {
    const expected = "one of this host's IP addresses, or a host name for one";
    throw invalidArgument(`RANKWISE_LOCAL_ADDR must be ${expected}, not "${host}".`, cause);
  };
  const address = (await resolveHost(host).catch(refuse))[0]!;
  if (address === "0.0.0.0" || address === "::") refuse();
  return isLoopbackAlias(host, address) ? undefined : address;
}

/** The address of one of this host's interfaces, IPv4 first. `source` says who named it. */
export function addressOfInterface(name: string, source = "the interface"): string {
  const interfaces = networkInterfaces();
  // A link-local IPv6 address means nothing without the caller's own interface name.
  const own = Object.hasOwn(interfaces, name) ? interfaces[name]! : [];
  const usable = own.filter(({ scopeid }) => !scopeid);
  const chosen = usable.find(({ family }) => family === "IPv4") ?? usable[0];
  if (chosen) return chosen.address;
  throw invalidArgument(
    `${source} "${name}" has no usable address on host ${hostname()}, which has ${Object.keys(interfaces).join(", ")}`,
  );
}

function glooAddress(): string | undefined {
  // PyTorch needs every interface in the list, and spreads its calls over them. A rank has one address.
  const names = variable("GLOO_SOCKET_IFNAME")?.match(/[^\s,]+/g) ?? [];
  return names.map((name) => addressOfInterface(name, "GLOO_SOCKET_IFNAME's interface"))[0];
}

/** An address on the subnet of one of `peers`, else on the default route, else any; IPv4 first. */
function externalAddress(peers: readonly string[] = []): string | undefined {
  const defaultInterface = /^(\S+)\t0{8}\t/m.exec(fromProc(readFileSync, "net/route"))?.[1];
  const candidates = Object.entries(networkInterfaces())
    .flatMap(([name, addresses = []]) => addresses.map((address) => ({ ...address, name })))
    .filter(({ internal, scopeid }) => !internal && !scopeid)
    .toSorted((a, b) => a.family.localeCompare(b.family));
  const besidePeer = candidates.find(({ address, cidr }) => {
    if (!cidr) return false;
    const subnet = new BlockList();
    subnet.addSubnet(address, Number(cidr.split("/")[1]), familyOf(address));
    return peers.some((peer) => subnet.check(peer, familyOf(peer)));
  });
  const onDefaultRoute = candidates.find(({ name }) => name === defaultInterface);
  return (besidePeer ?? onDefaultRoute ?? candidates[0])?.address;
}

/** The address at which `everyone` can reach the process at `self`. Throws if `GLOO_SOCKET_IFNAME` names no interface. */
export function reachableAddress(self: Position, everyone: readonly Position[]): string {
  const chosen = everyone.length > 1 && glooAddress();
  if (chosen) return chosen;
  const { route = LOOPBACK } = self;
  if (everyone.every(({ network }) => network === self.network)) {
    return isLoopback(route) ? route : LOOPBACK;
  }
  if (!isLoopback(route)) return route;
  return externalAddress(everyone.flatMap((other) => other.route ?? [])) ?? route;
}

/** Replaces a `host` that resolves to loopback only here with an address that other hosts can reach. */
export async function avoidLoopbackAlias(host: string): Promise<string> {
  // A name may not resolve until its host is up. Connecting and listening both keep trying.
  const [address] = await resolveHost(host).catch(() => []);
  if (!address || !isLoopbackAlias(host, address)) return host;
  return (await ownAddress()) ?? externalAddress() ?? host;
}
