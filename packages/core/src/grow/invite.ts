// Rank 0's part in a round: it answers the requests, and plans a group with those who accept.
import { randomBytes } from "node:crypto";
import { findIncompatibility, processOf } from "../rendezvous/hello.js";
import { watchExits } from "./exits.js";
import type { JoinQueue, JoinRequest, Participant } from "./join-queue.js";
import { GrowRound, type Plan } from "./round.js";

/** How long a newcomer that has died or stalled holds the group up. It doubles with each retry. */
const ACCEPT_MS = 500;
export const MAX_ACCEPT_MS = 4000;

export const warnOfNewcomer = (problem: string): void =>
  console.error(`rankwise: grow() goes on without a newcomer: ${problem}`);

/** A newcomer that has no local rank, which picks its GPU, takes the lowest that its host has free. */
function withLocalRank(newcomer: Participant, others: readonly Participant[]): Participant {
  const neighbours = others.filter(({ network }) => network === newcomer.network);
  let free = 0;
  while (neighbours.some(({ localRank }) => localRank === free)) free++;
  return { ...newcomer, localRank: newcomer.localRank ?? free };
}

const acceptMsOf = ({ retries }: JoinRequest) => Math.min(ACCEPT_MS * 2 ** retries, MAX_ACCEPT_MS);

/** Says why the newcomer did not accept, if it did not. */
async function awaitAcceptance(
  round: GrowRound,
  request: JoinRequest,
): Promise<string | undefined> {
  const timeoutMs = acceptMsOf(request);
  const exited = new AbortController();
  const stopWatching = watchExits([request], () => exited.abort());
  const hasAccepted = await round.awaitAcceptance(request, { timeoutMs, signal: exited.signal });
  stopWatching();
  if (hasAccepted) return undefined;
  const story = exited.signal.aborted ? "has exited" : `did not answer within ${timeoutMs} ms`;
  return `the newcomer (${processOf(request)}) ${story}`;
}

export async function invite(
  queue: JoinQueue,
  members: readonly Participant[],
  terms: Pick<Plan, "lastCompleted" | "connectMs">,
): Promise<Plan> {
  const self = members[0]!;
  const name = (who: Participant) =>
    `${who === self ? "rank 0" : "the newcomer"} (${processOf(who)})`;
  const requests = await queue.takeRequests();
  const number = await queue.countRounds(1);
  const round = new GrowRound(queue, number);

  const invitation = { round: number, acceptMs: Math.max(0, ...requests.map(acceptMsOf)) };
  async function accepts(request: JoinRequest): Promise<boolean> {
    const refusal = findIncompatibility(self, request, name);
    if (!(await queue.reply(request, refusal ? { refusal } : { invitation }))) return false;
    const problem = refusal ?? (await awaitAcceptance(round, request));
    if (problem) warnOfNewcomer(problem);
    return !problem;
  }
  const answers = await Promise.all(requests.map(accepts));
  const newcomers = requests.filter((_, index) => answers[index]);

  const roster = [...members];
  for (const newcomer of newcomers) roster.push(withLocalRank(newcomer, [...roster, ...newcomers]));
  const joinedRanks = [...roster.keys()].slice(members.length);
  const nonce = randomBytes(16).toString("hex");
  const plan = { ...terms, round: number, nonce, roster, joinedRanks };
  await round.publish(plan);
  return plan;
}
