// Compares this rank's calls with the other ranks' while the kernels run, and approves those that fit.
import type { Failure } from "../errors.js";
import type {
  Announcement,
  CollectiveClaim,
  Delivery,
  OwnTransfer,
  Progress,
  TransferClaim,
} from "./messages.js";
import type { Roster } from "./roster.js";

export interface Verdicts {
  approve(job: number, deliveries: readonly Delivery[]): void;
  fail(failure: Failure): void;
}

interface Claimed {
  readonly claim: CollectiveClaim;
  readonly bytes: Uint8Array | undefined;
}

/** The messages one way between this rank and one peer, as each end has claimed them so far. */
interface Channel {
  readonly own: { readonly job: number; readonly transfer: OwnTransfer }[];
  readonly theirs: TransferClaim[];
}

const REMEMBERED_SKIPS = 64;

export class Checker {
  readonly #roster: Roster;
  readonly #verdicts: Verdicts;
  /** By rank, this one included, the collectives that are not yet approved. */
  readonly #claims: Claimed[][];
  readonly #collectiveJobs: number[] = [];
  readonly #channels = new Map<string, Channel>();
  /** By job, the transfers that it still waits for. */
  readonly #unmatched = new Map<number, Set<OwnTransfer>>();
  readonly #skips: { readonly from: number; readonly reason: string }[] = [];

  constructor(roster: Roster, verdicts: Verdicts) {
    this.#roster = roster;
    this.#verdicts = verdicts;
    this.#claims = roster.members.map(() => []);
  }

  announce(job: number, announcement: Announcement): void {
    const roster = this.#roster;
    if (announcement.kind === "collective") {
      const { claim, objects } = announcement;
      const payloads = new Map(objects.map(({ peer, bytes }) => [peer, bytes]));
      this.#collectiveJobs.push(job);
      for (const peer of [...roster.others, roster.rank]) {
        roster.send(peer, { kind: "collective", claim, bytes: payloads.get(peer) });
      }
      return;
    }
    const awaited = announcement.transfers.filter((transfer) => transfer.awaited);
    if (awaited.length > 0) this.#unmatched.set(job, new Set(awaited));
    for (const transfer of announcement.transfers) {
      const { peer, channel, direction, text, bytes } = transfer;
      // An object's sender never hears back: it has nothing to wait for.
      if (channel === "tensors" || direction === "send") {
        roster.send(peer, { kind: "transfer", claim: { channel, direction, text, bytes } });
      }
      if (channel === "tensors" || direction === "recv") {
        this.#match(peer, channel, direction, ({ own }) => own.push({ job, transfer }));
      }
    }
  }

  onCollective(from: number, claimed: Claimed): void {
    this.#claims[from]!.push(claimed);
    while (this.#approveCollective());
  }

  onTransfer(from: number, claim: TransferClaim): void {
    const ownDirection = claim.direction === "send" ? "recv" : "send";
    this.#match(from, claim.channel, ownDirection, ({ theirs }) => theirs.push(claim));
  }

  /** Collectives from number `from` on that do not come here are skipped for `reason`. */
  onSkipping(from: number, reason: string): void {
    if (this.#skips.push({ from, reason }) > REMEMBERED_SKIPS) this.#skips.shift();
  }

  /** Fails if another rank made here a collective that this one, which is at `sequence`, did not. */
  checkSkipped(sequence: number): void {
    const { rank, others } = this.#roster;
    const own = this.#claims[rank]![0]?.claim.sequence ?? sequence + 1;
    for (const peer of others) {
      const claim = this.#claims[peer]![0]?.claim;
      if (!claim || claim.sequence >= own) continue;
      const reason = this.#skips.findLast(({ from }) => from <= claim.sequence)?.reason;
      return this.#disagree(
        claim,
        peer,
        rank,
        `called ${reason ?? "something that did not reach NCCL"}`,
      );
    }
  }

  /** The same for a peer that makes no more calls, and so may never find out itself. */
  checkSkippedBy(peer: number, { sequence }: Progress): void {
    const { rank } = this.#roster;
    const claim = this.#claims[rank]![0]?.claim;
    const theirs = this.#claims[peer]![0]?.claim.sequence ?? sequence + 1;
    if (!claim || claim.sequence >= theirs) return;
    this.#disagree(claim, rank, peer, "made a call that was refused, or was for another device");
  }

  /** Whether some call here waits for a claim of `peer`'s. */
  awaits(peer: number): boolean {
    if (this.#claims[peer]!.length < this.#collectiveJobs.length) return true;
    return [...this.#unmatched.keys()].some((job) => this.awaitedBy(job).includes(peer));
  }

  /** The peers whose claims a point-to-point job waits for. */
  awaitedBy(job: number): number[] {
    return [...(this.#unmatched.get(job) ?? [])].map(({ peer }) => peer);
  }

  // Strictly in order: after a call that one rank left out, NCCL pairs all later ones wrongly.
  #approveCollective(): boolean {
    const { rank } = this.#roster;
    const own = this.#claims[rank]![0]?.claim;
    if (!own) return false;
    const heads = this.#claims.map(([head]) =>
      head?.claim.sequence === own.sequence ? head : undefined,
    );
    const odd = heads.findIndex((head) => head && head.claim.text !== own.text);
    if (odd >= 0) this.#disagree(own, rank, odd, `called ${heads[odd]!.claim.text}`);
    if (odd >= 0 || !heads.every((head) => head !== undefined)) return false;
    if (own.sends && !this.#countsFit(heads.map(({ claim }) => claim))) return false;

    for (const claims of this.#claims) claims.shift();
    const deliveries = heads.flatMap(({ bytes }, peer) => (bytes ? [{ peer, bytes }] : []));
    this.#verdicts.approve(this.#collectiveJobs.shift()!, deliveries);
    return true;
  }

  #countsFit(claims: readonly CollectiveClaim[]): boolean {
    const roster = this.#roster;
    for (const [from, { sequence, text, sends }] of claims.entries()) {
      for (const [to, { expects }] of claims.entries()) {
        const [sent, expected] = [sends![to] ?? 0, expects![from] ?? 0];
        if (sent === expected) continue;
        this.#mismatch(
          `ranks disagree on call #${sequence}, ${text}: ${roster.name(from)} sends ${sent} elements ` +
            `to ${roster.name(to)}, which expects ${expected}`,
          [from, to],
        );
        return false;
      }
    }
    return true;
  }

  #match(peer: number, name: string, direction: string, add: (channel: Channel) => void): void {
    const key = `${peer} ${name} ${direction}`;
    const channel = this.#channels.get(key) ?? { own: [], theirs: [] };
    this.#channels.set(key, channel);
    add(channel);
    if (channel.own.length === 0 || channel.theirs.length === 0) return;

    const { job, transfer } = channel.own.shift()!;
    const { text, bytes } = channel.theirs.shift()!;
    if (text !== transfer.text) {
      const roster = this.#roster;
      const ends = [
        { rank: roster.rank, text: transfer.text },
        { rank: peer, text },
      ] as const;
      const [sender, receiver] = direction === "send" ? ends : [ends[1], ends[0]];
      return this.#mismatch(
        `${roster.name(sender.rank)} sends ${sender.text}, but ${roster.name(receiver.rank)} expects ${receiver.text}`,
        [peer, roster.rank],
      );
    }
    const unmatched = this.#unmatched.get(job);
    if (!unmatched?.delete(transfer) || unmatched.size > 0) return;
    this.#unmatched.delete(job);
    this.#verdicts.approve(job, bytes ? [{ peer, bytes }] : []);
  }

  #disagree(
    { sequence, text }: CollectiveClaim,
    caller: number,
    other: number,
    deed: string,
  ): void {
    const roster = this.#roster;
    const sides = [`${roster.name(caller)} called ${text}`, `${roster.name(other)} ${deed}`];
    const story = (caller < other ? sides : sides.toReversed()).join(", but ");
    this.#mismatch(`ranks disagree on call #${sequence}: ${story}`, [caller, other]);
  }

  #mismatch(story: string, ranks: readonly number[]): void {
    const message = `${story}. Make the ranks' calls match`;
    this.#verdicts.fail(this.#roster.failure("ERR_DIST_MISMATCH", message, ranks));
  }
}
