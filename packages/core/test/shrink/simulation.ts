// Runs the survivors' agreement on a simulated network, in an order that a seed decides.
import { Agreement } from "../../lib/shrink/agreement.js";
import { ranksOf } from "../../lib/shrink/rank-set.js";

export class Simulation {
  /** `links[from][to]` holds what is on its way, and ends with a loss if there is one. */
  #links;

  constructor(random, size, quorum) {
    this.random = random;
    this.ranks = Array.from({ length: size }, (_, rank) => {
      const completed = 5 + random.below(3);
      const agreement = new Agreement(rank, size, completed, quorum);
      return { rank, completed, agreement, isAsking: false, isDue: false, isAlive: true };
    });
    this.#links = this.ranks.map(() => this.ranks.map(() => ({ queue: [], isOpen: true })));
  }

  ask(rank) {
    Object.assign(this.ranks[rank], { isAsking: true, isDue: true });
  }

  /** A `lossy` death takes the rank's last messages with it. */
  kill(rank, lossy = false) {
    this.ranks[rank].isAlive = false;
    for (const to of this.ranks.keys()) this.#end(rank, to, true, lossy);
  }

  /** Each end hears no more from the other. */
  cut(a, b) {
    this.#end(a, b, false, true);
    this.#end(b, a, false, true);
  }

  /** `to` wrongly finds `from` silent, as if `from` had been frozen for a while. */
  suspect(from, to) {
    this.#end(from, to, false, true);
  }

  /** `to` takes the live rank `from` for dead, as when a firewall refuses in its name. */
  refuse(from, to) {
    this.#end(from, to, true, true);
  }

  /** The worst case for safety: a cut link heals just enough to show that a rank has died. */
  revealDeath(from, to) {
    this.#links[from][to].queue.push({ dead: true });
  }

  timeOut(rank) {
    if (!this.#isActive(this.ranks[rank])) return;
    this.ranks[rank].agreement.timeOut();
    this.ranks[rank].isDue = true;
  }

  /** Takes up to `limit` random steps, and says whether there is nothing left to do. */
  run(limit = Infinity, { paused = [], closeOnOutcome = false } = {}) {
    for (let taken = 0; taken < limit; taken++) {
      const moves = [];
      for (const node of this.ranks) {
        if (!this.#isActive(node) || paused.includes(node.rank)) continue;
        if (node.isDue) moves.push(() => this.#step(node, closeOnOutcome));
        for (const from of this.ranks.keys()) {
          const { queue } = this.#links[from][node.rank];
          if (queue.length > 0) moves.push(() => this.#deliver(from, node, queue.shift()));
        }
      }
      if (moves.length === 0) return true;
      this.random.pick(moves)();
    }
    return false;
  }

  /** The different verdicts that any rank, living or dead, has reached. */
  get verdicts() {
    const all = this.ranks.filter(({ verdict }) => verdict).map(({ verdict }) => verdict);
    return [...new Map(all.map((verdict) => [JSON.stringify(verdict), verdict])).values()];
  }

  /** The ranks that got a group. */
  get winners() {
    return this.ranks
      .filter(({ rank, verdict }) => verdict?.members.includes(rank))
      .map(({ rank }) => rank);
  }

  get undecided() {
    return this.ranks.filter((node) => this.#isActive(node)).map(({ rank }) => rank);
  }

  #isActive({ isAlive, isAsking, isDone }) {
    return isAlive && isAsking && !isDone;
  }

  #end(from, to, dead, lossy) {
    const link = this.#links[from][to];
    if (!link.isOpen || from === to) return;
    link.isOpen = false;
    if (lossy) link.queue.length = this.random.below(link.queue.length + 1);
    link.queue.push({ dead });
  }

  #deliver(from, node, { message, dead }) {
    if (message) node.agreement.receive(from, message);
    else node.agreement.lose(from, dead);
    node.isDue = true;
  }

  #step(node, closeOnOutcome) {
    node.isDue = false;
    const { message, outcome } = node.agreement.step();
    for (const [to, link] of this.#links[node.rank].entries()) {
      if (message && link.isOpen && to !== node.rank) link.queue.push({ message });
    }
    if (!outcome) return;
    node.isDone = true;
    const { verdict } = outcome;
    if (verdict) node.verdict = { ...verdict, members: ranksOf(verdict.members) };
    // Closing the old group looks like death to the others.
    if (closeOnOutcome) for (const to of this.ranks.keys()) this.#end(node.rank, to, true, false);
  }
}
