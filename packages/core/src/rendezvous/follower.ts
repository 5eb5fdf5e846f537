// The other ranks' side of the handshake: they say hello until a live rank 0 welcomes them.
import type { Store } from "@rankwise/store";
import type { Deadline } from "@rankwise/store/runtime";
import { Attempt } from "./attempt.js";
import { ranksNotIn, warnIfSlow } from "./failure.js";
import { type Hello, nameOf } from "./hello.js";
import { RendezvousRound, firstOf, getJson } from "./round.js";
import { type Role, leftKey } from "./role.js";

export class Follower implements Role {
  readonly self: Hello;
  readonly attempt: Attempt;
  readonly #leader: Hello;
  readonly #round: RendezvousRound;

  private constructor(self: Hello, leader: Hello, round: RendezvousRound, attempt: Attempt) {
    this.self = self;
    this.#leader = leader;
    this.attempt = attempt;
    this.#round = round;
  }

  static async start(store: Store, self: Hello, deadline: Deadline): Promise<Follower> {
    for (;;) {
      const round = await RendezvousRound.latest(store);
      await round.sayHello(self);
      const leader = await firstOf<Hello | undefined>(
        deadline,
        (wait) => round.awaitWelcome(self, wait),
        async (wait) => {
          await round.nextLeader(wait);
          // A quick rank 0 may have welcomed this rank and already begun its next group.
          return (await round.hasWelcomed(self)) ? round.awaitWelcome(self) : undefined;
        },
      );
      if (leader) return new Follower(self, leader, round, new Attempt(store, leader, deadline));
    }
  }

  roster(): Promise<Hello[]> {
    const { attempt, self } = this;
    const whoIsLate = async () => {
      const present = new Set(await this.#round.ranksPresent());
      return attempt.neverJoined(ranksNotIn(present, self.size));
    };
    return warnIfSlow(
      attempt.deadline,
      attempt.until((wait) => getJson<Hello[]>(attempt.store, "roster", wait), whoIsLate),
      () => `rank ${self.rank} is waiting for other ranks, which ${nameOf(this.#leader)} lists`,
    );
  }

  async leave(): Promise<void> {
    // Errors are ignored: once the last rank sets this key, rank 0 may close the store before replying.
    await this.attempt.store.set(leftKey(this.self), "1").catch(() => {});
  }

  leaveAfterFailure(): Promise<void> {
    return this.leave();
  }
}
