// Cases for probe: what it sees, that it takes nothing, and that giving up does no harm.
import type { ProbeOptions } from "../../../calls/options.js";
import type { DType } from "../../../tensor/dtype.js";
import { LARGE, Trial } from "../trial.js";
import type { Case } from "../trial.js";
import { generate } from "../values.js";

async function finds(trial: Trial, from: number | "any", options: ProbeOptions, found: unknown) {
  const what = `probe(${from}, ${JSON.stringify(options)})`;
  trial.equal(what, await trial.call("probe", from, options), found);
}

const findsNothing = (trial: Trial, timeoutMs = 0) =>
  finds(trial, trial.previous, { timeoutMs }, null);

/** Starts a send to the next rank. Gives what a probe sees of the previous one's, and its receive. */
async function pass(trial: Trial, length: number, tag = 0, dtype: DType = "float32") {
  const { group, rank, next, previous } = trial;
  const from = (sender: number) => generate(dtype, length, (i) => sender + (i % 7));
  const contents = [{ before: from(rank) }, { after: from(previous) }];
  const [sent, received] = (await trial.arena(contents, { dtype })).tensors;
  const sending = group.send(sent!, next, { tag });
  return {
    found: { from: previous, tag, dtype, length },
    take: async () => {
      await trial.call("recv", received, previous, { tag });
      await sending;
    },
  };
}

const cases: Record<string, Case> = {
  async "probe describes the oldest tensor, and leaves it waiting"(trial) {
    const { previous } = trial;
    const waiting = [await pass(trial, LARGE), await pass(trial, 3), await pass(trial, 0)];
    for (const { found, take } of waiting) {
      await finds(trial, previous, {}, found);
      await finds(trial, previous, { timeoutMs: 0 }, found);
      await take();
    }
  },

  async "probe takes a tag or any, and any rank"(trial) {
    if (trial.refuses({ method: "probe", dtype: "int16", tagged: true, anySource: true })) return;
    const [first, second] = [await pass(trial, 5, 2, "int16"), await pass(trial, LARGE, 1)];
    await finds(trial, "any", { tag: 1 }, second.found);
    await findsNothing(trial);
    await finds(trial, trial.previous, { tag: "any" }, first.found);
    await finds(trial, "any", { tag: "any" }, first.found);
    await first.take();
    await finds(trial, "any", { tag: "any" }, second.found);
    await second.take();
  },

  async "probe waits for a tensor that is yet to be sent"(trial) {
    const { rank, size } = trial;
    if (size === 1 || rank > 1) return;
    const x = await trial.pattern(4, rank === 0 ? [1, 1] : [-1, 0], [1, 1]);
    await trial.delay(0);
    if (rank === 1) await finds(trial, 0, {}, { from: 0, tag: 0, dtype: "float32", length: 4 });
    await trial.call(rank === 0 ? "send" : "recv", x, 1 - rank);
  },

  async "probe sees no object and no collective"(trial) {
    const { group, rank, size, next, previous } = trial;
    if (trial.refuses({ method: "sendObject" })) return;
    const x = await trial.pattern(3, [1, 1], [size, size]);
    const early = [group.sendObject(rank, next)];
    if (rank > 0) early.push(group.allReduce(x));
    await findsNothing(trial, 10);
    if (rank === 0) await trial.call("allReduce", x);
    trial.equal("the object", await trial.call("recvObject", previous), previous);
    await Promise.all(early);
  },

  async "probe gives null at its timeout or its signal"(trial) {
    const { group, previous } = trial;
    await findsNothing(trial, 5);
    const controller = new AbortController();
    const options = { signal: controller.signal, timeoutMs: Infinity };
    const pending = group.probe(previous, options);
    await trial.checkUsable("a probe's timeout");
    controller.abort();
    trial.equal("a probe whose signal fires", await pending, null);
    trial.equal("a probe whose signal has fired", await group.probe(previous, options), null);
    await trial.checkUsable("a probe's signal");
  },
};

/** A probe goes to the backend of host tensors. The barriers keep each case's sends to itself. */
export const probeCases: Record<string, Case> = Object.fromEntries(
  Object.entries(cases).map(([name, run]) => [
    name,
    async ({ group, profile, sync, faults }: Trial) => {
      const trial = new Trial(group, { ...profile, device: undefined }, sync, faults);
      await findsNothing(trial);
      await trial.call("barrier");
      if (trial.departs("overtaking")) return;
      await run(trial);
      await findsNothing(trial);
      await trial.verify("at the end");
      await trial.call("barrier");
    },
  ]),
);
