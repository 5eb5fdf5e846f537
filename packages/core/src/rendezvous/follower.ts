// The other ranks' side of the handshake: they say hello until a live rank 0 welcomes them.
import type { Store } from "@rankwise/store";
import type { Deadline } from "@rankwise/store/runtime";
import { Attempt } from "./attempt.js";
import { ranksNotIn, warnIfSlow } from "./failure.js";
import { type Hello, nameOf } from "./hello.js";
import { Lobby, firstOf, getJson } from "./lobby.js";
import { type Role, departureKey } from "./role.js";

export class Follower implements Role {
  readonly self: Hello;
  readonly attempt: Attempt;
  readonly #lobby: Lobby;

  private constructor(self: Hello, lobby: Lobby, attempt: Attempt) {
    this.self = self;
    this.attempt = attempt;
    this.#lobby = lobby;
  }

  static async start(store: Store, self: Hello, deadline: Deadline): Promise<Follower> {
    for (;;) {
      const lobby = await Lobby.latest(store);
      await lobby.sayHello(self);
      const leader = await firstOf<Hello | undefined>(
        deadline,
        (wait) => lobby.welcomer(self, wait),
        async (wait) => {
          await lobby.nextLeader(wait);
          // A quick rank 0 may have welcomed this rank and already begun its next group.
          return (await lobby.hasWelcomed(self)) ? lobby.welcomer(self) : undefined;
        },
      );
      if (leader) return new Follower(self, lobby, new Attempt(store, leader, deadline));
    }
  }

  roster(): Promise<Hello[]> {
    const { attempt, self } = this;
    const whoIsLate = async () => {
      const present = new Set(await this.#lobby.ranksPresent());
      return attempt.neverJoined(ranksNotIn(present, self.size));
    };
    return warnIfSlow(
      attempt.deadline,
      attempt.until((wait) => getJson<Hello[]>(attempt.store, "roster", wait), whoIsLate),
      () => `rank ${self.rank} is waiting for other ranks, which ${nameOf(attempt.leader)} lists`,
    );
  }

  async leave(): Promise<void> {
    // The last departure lets rank 0 close the store, perhaps before the store has confirmed it.
    await this.attempt.store.set(departureKey(this.self), "1").catch(() => {});
  }

  leaveAfterFailure(): Promise<void> {
    return this.leave();
  }
}
