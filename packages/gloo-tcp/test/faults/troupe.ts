// Ranks that go from one fault to the next, each time in a new world, since starting is the slow part.
import { startRanks } from "@rankwise/core/testing";
import { expect } from "vitest";

const MODULE = new URL("group-ranks.js", import.meta.url);

export class Troupe {
  #size;
  #job;
  #scene = 0;

  constructor(size) {
    this.#size = size;
  }

  /** Gives the ranks, connected, with topics of this scene's own. */
  async begin(args) {
    this.#job ??= await startRanks(MODULE, { name: "meetFaults", size: this.#size });
    const scene = this.#scene++;
    const ranks = this.#job.ranks.map((rank) => ({
      kill: (signal) => rank.kill(signal),
      tell: (topic, value) => rank.tell(`${topic} ${scene}`, value),
      heard: (topic) => rank.heard(`${topic} ${scene}`),
    }));
    for (const rank of ranks) rank.tell("begin", args);
    await Promise.all(ranks.map((rank) => rank.heard("connected")));
    for (const rank of ranks) rank.tell("go");
    return ranks;
  }

  /** All but the rank that is `gone` must exit by themselves, with no failure left unseen. */
  async dismiss(gone = -1) {
    try {
      const staying = this.#job?.ranks.filter((_, rank) => rank !== gone) ?? [];
      for (const rank of staying) rank.tell(`begin ${this.#scene}`, null);
      for (const rank of staying) expect(await rank.outcome).toMatchObject({ exitCode: 0 });
    } finally {
      await this.stop();
    }
  }

  async stop() {
    await this.#job?.stop();
    [this.#job, this.#scene] = [undefined, 0];
  }
}
