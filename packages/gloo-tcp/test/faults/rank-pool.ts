// Ranks that go from one fault to the next, each time in a new world, since starting is the slow part.
import { startRanks } from "@rankwise/core/testing";
import { expect } from "vitest";

const MODULE = new URL("group-ranks.js", import.meta.url);

export class RankPool {
  #size;
  #job;
  #turn = 0;

  constructor(size) {
    this.#size = size;
  }

  /** Gives the ranks, connected, with topics of this turn's own. */
  async begin(args) {
    this.#job ??= await startRanks(MODULE, { name: "meetFaults", size: this.#size });
    const turn = this.#turn++;
    const ranks = this.#job.ranks.map((rank) => ({
      kill: (signal) => rank.kill(signal),
      tell: (topic, value) => rank.tell(`${topic} ${turn}`, value),
      heard: (topic) => rank.heard(`${topic} ${turn}`),
    }));
    for (const rank of ranks) rank.tell("begin", args);
    await Promise.all(ranks.map((rank) => rank.heard("connected")));
    for (const rank of ranks) rank.tell("go");
    return ranks;
  }

  /** All but the rank that is `gone` must exit by themselves, with no failure left unseen. */
  async finish(gone = -1) {
    try {
      const staying = this.#job?.ranks.filter((_, rank) => rank !== gone) ?? [];
      for (const rank of staying) rank.tell(`begin ${this.#turn}`, null);
      for (const rank of staying) expect(await rank.outcome).toMatchObject({ exitCode: 0 });
    } finally {
      await this.stop();
    }
  }

  async stop() {
    await this.#job?.stop();
    [this.#job, this.#turn] = [undefined, 0];
  }
}
