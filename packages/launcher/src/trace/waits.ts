// Finds when each rank of a traced job waited, and for which other rank.
import { groupBy } from "../group-by.js";
import type { Call, Job } from "./parts.js";

export interface Wait {
  readonly rank: number;
  /** Whom it waited for. There are several only if none of them came. */
  readonly peers: readonly number[];
  readonly start: number;
  readonly end: number;
  /** Whether the peer made its call, which is then what ended the wait. */
  readonly isAnswered: boolean;
}

export interface Collective {
  /** In the order in which they came. */
  readonly calls: readonly Call[];
  /** The traced members that made no call. */
  readonly absent: readonly number[];
}

/** One end of a message. */
interface Transfer {
  readonly call: Call;
  readonly isSend: boolean;
  /** The other end's rank in the world. */
  readonly peer: number;
}

/** A transfer, and when its peer called: `Infinity` if it never did. */
interface Match extends Transfer {
  readonly answeredAt: number;
}

const isStuck = ({ state }: Call): boolean => state !== "completed";

/** A listener's wait is a receive once it has taken an object. */
const actsAs = ({ method, state }: Call): string =>
  method === "messages" && state === "completed" ? "recvObject" : method;

const waitIn = (call: Call, peers: readonly number[], answeredAt: number): Wait => ({
  rank: call.rank,
  peers,
  start: call.startedAt,
  end: Math.min(call.endedAt, answeredAt),
  isAnswered: answeredAt < Infinity,
});

function collectivesOf({ calls, groups, processes }: Job): Collective[] {
  const numbered = calls.filter(({ sequence }) => sequence > 0);
  const byNumber = groupBy(numbered, ({ group, sequence }) => `${group}/${sequence}`);
  return Array.from(byNumber.values(), (calls) => {
    const present = new Set(calls.map(({ rank }) => rank));
    const members = groups.get(calls[0]!.group)!;
    return { calls, absent: members.filter((rank) => processes.has(rank) && !present.has(rank)) };
  });
}

/** Each group's first collective that some member never called, with the calls that it held up. */
function firstBroken(collectives: readonly Collective[]): Collective[] {
  const broken = collectives
    .filter(({ calls, absent }) => absent.length > 0 && calls.some(isStuck))
    .map(({ calls, absent }) => ({ calls: calls.filter(isStuck), absent }));
  return Array.from(groupBy(broken, ({ calls }) => calls[0]!.group).values(), (all) => all[0]!);
}

function transfersOf(call: Call, members: readonly number[]): Transfer[] {
  const peerIf = (verb: string) =>
    actsAs(call).startsWith(verb) && call.peer !== undefined ? [call.peer] : [];
  const { to = peerIf("send"), from = peerIf("recv") } = call;
  return [
    ...to.map((peer) => ({ call, isSend: true, peer: members[peer]! })),
    ...from.map((peer) => ({ call, isSend: false, peer: members[peer]! })),
  ].filter(({ peer }) => peer !== undefined && peer !== call.rank);
}

/** Pairs the nth send from one rank to another with the nth receive, whatever their tags. */
function matchTransfers({ calls, groups, isComplete }: Job): Match[] {
  const channels = groupBy(
    calls.flatMap((call) => transfersOf(call, groups.get(call.group)!)),
    ({ call, call: { group, rank }, isSend, peer }) =>
      [group, actsAs(call).endsWith("Object"), isSend ? [rank, peer] : [peer, rank]].join(),
  );
  return [...channels.values()].flatMap((transfers) => {
    const ends = groupBy(transfers, ({ isSend }) => isSend);
    return [...ends].flatMap(([isSend, own]) => {
      const others = ends.get(!isSend) ?? [];
      // Where ranks have dropped their oldest calls, only the newest line up.
      const shift = isComplete ? 0 : others.length - own.length;
      return own.map((transfer, n) => ({
        ...transfer,
        answeredAt: n + shift < 0 ? -Infinity : (others[n + shift]?.call.startedAt ?? Infinity),
      }));
    });
  });
}

/** A call waits for the last of its peers, but a small send ends with no receive. */
function pointToPointWaits(job: Job): Wait[] {
  const needed = matchTransfers(job).filter(
    ({ call, isSend, answeredAt }) => !isSend || isStuck(call) || answeredAt <= call.endedAt,
  );
  return Array.from(groupBy(needed, ({ call }) => call).values(), (matches) => {
    const last = matches.reduce((a, b) => (b.answeredAt > a.answeredAt ? b : a));
    return waitIn(last.call, [last.peer], last.answeredAt);
  });
}

export function findWaits(job: Job): { waits: Wait[]; broken: Collective[] } {
  const collectives = collectivesOf(job);
  const broken = firstBroken(collectives);
  const waits = [
    ...collectives.flatMap(({ calls, absent }) => {
      const last = calls.at(-1)!;
      return absent.length > 0
        ? []
        : calls.map((call) => waitIn(call, [last.rank], last.startedAt));
    }),
    ...broken.flatMap(({ calls, absent }) => calls.map((call) => waitIn(call, absent, Infinity))),
    ...pointToPointWaits(job),
  ];
  return { waits, broken };
}
