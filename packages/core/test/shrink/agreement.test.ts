// The survivors' agreement, under seeded message orders, deaths, freezes and partitions.
import { describe, expect, test } from "vitest";
import { seeded } from "rankwise-test-utils/random";
import { Simulation } from "./simulation.ts";

const SEEDS = Number(process.env.SEEDS ?? 300);

function forSeeds(name, scenario, { minSize = 2, seeds = SEEDS, quorum = "living" } = {}) {
  test(name, () => {
    for (let seed = 1; seed <= seeds; seed++) {
      const random = seeded(seed);
      const size = minSize + random.below(8 - minSize);
      const all = [...Array(size).keys()];
      try {
        scenario({ random, size, all, net: new Simulation(random, size, quorum) });
      } catch (error) {
        error.message = `seed ${seed}: ${error.message}`;
        throw error;
      }
    }
  });
}

/** Ranks ask one by one, while the messages of those before them travel. */
function askInTurn({ net, random }, ranks, options) {
  for (const waiting = [...ranks]; waiting.length > 0;) {
    net.ask(waiting.splice(random.below(waiting.length), 1)[0]);
    net.run(random.below(6), options);
  }
}

function expectGroup(net, members) {
  const lastCompleted = Math.min(...members.map((rank) => net.ranks[rank].completed));
  expect(net.verdicts).toEqual([{ members, lastCompleted }]);
  expect(net.winners).toEqual(members);
  expect(net.undecided).toEqual([]);
}

describe("with no timeout", () => {
  forSeeds("all but the dead go on, however few", (given) => {
    const { net, random, all } = given;
    const lucky = random.pick(all);
    const alive = all.filter((rank) => rank === lucky || random.chance(0.6));
    for (const rank of all) if (!alive.includes(rank)) net.kill(rank);
    const options = { closeOnOutcome: random.chance(0.5) };
    askInTurn(given, alive, options);
    net.run(Infinity, options);
    expectGroup(net, alive);
  });

  forSeeds("deaths at any moment, that take messages with them, leave one group", (given) => {
    const { net, random, all, size } = given;
    askInTurn(given, all);
    const alive = [...all];
    for (let deaths = 1 + random.below(size - 1); deaths > 0; deaths--) {
      net.run(random.below(4 * size * size));
      net.kill(alive.splice(random.chance(0.5) ? 0 : random.below(alive.length), 1)[0], true);
    }
    net.run();
    expect(net.verdicts).toHaveLength(1);
    expect(net.winners).toEqual(expect.arrayContaining(alive));
  });

  forSeeds("only a strict majority of a partition goes on", (given) => {
    const { net, random, all } = given;
    const dead = all.filter((rank) => rank > 0 && random.chance(0.2));
    for (const rank of dead) net.kill(rank);
    const alive = all.filter((rank) => !dead.includes(rank));
    const left = alive.filter(() => random.chance(0.5));
    const right = alive.filter((rank) => !left.includes(rank));
    for (const a of left) for (const b of right) net.cut(a, b);
    askInTurn(given, alive);
    net.run();
    if (left.length !== right.length) expectGroup(net, left.length > right.length ? left : right);
    else expect([net.verdicts, net.undecided]).toEqual([[], []]);
  });

  forSeeds(
    "a cut link costs one of its ends",
    (given) => {
      const { net, random, all, size } = given;
      const a = random.pick(all);
      const b = (a + 1 + random.below(size - 1)) % size;
      net.cut(a, b);
      askInTurn(given, all);
      net.run();
      const out = net.winners.includes(a) ? b : a;
      expectGroup(net, all.toSpliced(out, 1));
    },
    { minSize: 3 },
  );

  forSeeds(
    "a frozen rank that wakes after the others have closed the group is told that it is out",
    (given) => {
      const { net, random, all } = given;
      const frozen = random.pick(all);
      const others = all.toSpliced(frozen, 1);
      for (const rank of others) net.suspect(frozen, rank);
      askInTurn(given, others, { closeOnOutcome: true });
      net.run(Infinity, { closeOnOutcome: true });
      net.ask(frozen);
      net.run();
      expectGroup(net, others);
    },
    { minSize: 3 },
  );
});

describe("at the timeout", () => {
  forSeeds(
    "a member that never asks is left out",
    (given) => {
      const { net, random, all } = given;
      const others = all.toSpliced(random.pick(all), 1);
      askInTurn(given, others);
      net.run();
      expect(net.undecided).toEqual(others);
      for (const rank of others) {
        net.timeOut(rank);
        net.run(random.below(20));
      }
      net.run();
      expectGroup(net, others);
    },
    { minSize: 3 },
  );

  forSeeds(
    "a member that asks and then blocks strands nobody, and joins when it can",
    (given) => {
      const { net, random, all } = given;
      const blocked = random.pick(all);
      const others = all.toSpliced(blocked, 1);
      const options = { paused: [blocked] };
      net.ask(blocked);
      net.run();
      askInTurn(given, others, options);
      net.run(Infinity, options);
      for (const rank of [...others, ...others]) {
        net.timeOut(rank);
        net.run(Infinity, options);
      }
      expect(net.winners).toEqual(others);
      net.run();
      expectGroup(net, all);
    },
    { minSize: 3 },
  );
});

/** Anything may happen at any moment. Every rank that asks must still come to an end. */
function mayhem({ net, random, all, size }, { lossy, refusals = false }) {
  const options = { closeOnOutcome: random.chance(0.5) };
  const pace = random.pick([2, size, size * size, 3 * size * size]);
  const refuse = (a, b) => (net.refuse(a, b), net.refuse(b, a));
  const partition = (sever) => {
    const left = all.filter(() => random.chance(0.5));
    for (const a of left) for (const b of all) if (!left.includes(b)) sever(a, b);
  };
  const faults = [
    () => partition((a, b) => net.cut(a, b)),
    ...(refusals ? [() => partition(refuse)] : []),
    () => net.kill(random.pick(all), lossy),
    () => net.kill(random.pick(all), lossy),
    () => net.cut(random.pick(all), random.pick(all)),
    () => net.suspect(random.pick(all), random.pick(all)),
    () => net.timeOut(random.pick(all)),
  ];
  const late = all.filter(() => random.chance(0.3));
  for (const rank of all) if (!late.includes(rank)) net.ask(rank);
  for (let count = random.below(7); count > 0; count--) {
    net.run(random.below(pace), options);
    random.pick(faults)();
  }
  for (const askers of [[], late]) {
    for (const rank of askers) net.ask(rank);
    for (const { rank, isAlive } of lossy ? net.ranks : []) {
      for (const to of all) if (!isAlive && to !== rank) net.revealDeath(rank, to);
    }
    for (let timeouts = 0; timeouts < 2 * size; timeouts++) {
      net.run(Infinity, options);
      for (const rank of net.undecided) net.timeOut(rank);
    }
    expect(net.undecided).toEqual([]);
  }
}

describe("in mayhem", () => {
  forSeeds(
    "there is never a second verdict",
    (given) => {
      mayhem(given, { lossy: false });
      expect(given.net.verdicts.length).toBeLessThanOrEqual(1);
    },
    { seeds: 10 * SEEDS },
  );

  forSeeds(
    "even if the dead's last words are lost, no two groups go on whole",
    (given) => {
      mayhem(given, { lossy: true });
      const { verdicts, ranks } = given.net;
      const whole = verdicts.filter(({ members }) => members.every((rank) => ranks[rank].isAlive));
      expect(whole.length).toBeLessThanOrEqual(1);
      const members = verdicts.flatMap((verdict) => verdict.members);
      expect(new Set(members).size).toBe(members.length);
    },
    { seeds: 5 * SEEDS },
  );
});

describe("with a strict quorum", () => {
  forSeeds(
    "the living go on only if they are most of all the members",
    (given) => {
      const { net, random, all, size } = given;
      const alive = all.filter(() => random.chance(0.6));
      for (const rank of all) if (!alive.includes(rank)) net.kill(rank);
      askInTurn(given, alive);
      net.run();
      if (2 * alive.length > size) expectGroup(net, alive);
      else expect([net.verdicts, net.undecided]).toEqual([[], []]);
    },
    { quorum: "strict" },
  );

  forSeeds(
    "there is never a second verdict, even if live ranks seem dead and last words are lost",
    (given) => {
      mayhem(given, { lossy: true, refusals: true });
      expect(given.net.verdicts.length).toBeLessThanOrEqual(1);
    },
    { seeds: 5 * SEEDS, quorum: "strict" },
  );
});
