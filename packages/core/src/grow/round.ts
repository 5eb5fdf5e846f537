// One attempt to add newcomers to a group, as members and newcomers both see it in the store.
import type { Store, WaitOptions } from "@rankwise/store";
import { getJson } from "../rendezvous/round.js";
import type { JoinQueue, Participant } from "./join-queue.js";

/** The group that a round tries to make. */
export interface Plan {
  readonly round: number;
  /** Gives each round a secret of its own. */
  readonly nonce: string;
  /** By their new ranks: the members, and then the newcomers. */
  readonly roster: readonly Participant[];
  readonly joinedRanks: number[];
  readonly lastCompleted: number;
  readonly connectMs: number;
}

export type Decision = "commit" | "abort";

const UNDECIDED = "undecided";

export class GrowRound {
  readonly store: Store;

  constructor(queue: JoinQueue, round: number) {
    this.store = queue.keysOf(round);
  }

  accept({ nonce }: Participant): Promise<void> {
    return this.store.set(`accepted/${nonce}`, "1");
  }

  /** Whether the newcomer accepts its invitation in time. */
  awaitAcceptance({ nonce }: Participant, options: WaitOptions): Promise<boolean> {
    return this.store.wait([`accepted/${nonce}`], options).then(
      () => true,
      () => false,
    );
  }

  publish(plan: Plan): Promise<void> {
    return this.store.multiSet([
      ["decision", UNDECIDED],
      ["plan", JSON.stringify(plan)],
    ]);
  }

  awaitPlan(timeoutMs: number): Promise<Plan> {
    return getJson(this.store, "plan", { timeoutMs });
  }

  /** Gives the first proposal that any member made, or nothing if the round's keys are gone. */
  async decide(proposal: Decision): Promise<Decision | undefined> {
    const decision = String(await this.store.compareSet("decision", UNDECIDED, proposal));
    if (decision === UNDECIDED) return undefined;
    await this.store.set("decided", JSON.stringify(decision));
    return decision as Decision;
  }

  awaitDecision(options: WaitOptions): Promise<Decision> {
    return getJson(this.store, "decided", options);
  }
}
