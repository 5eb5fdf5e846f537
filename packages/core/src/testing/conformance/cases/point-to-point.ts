// Cases for send and recv: data, order, tags, any source, and what a waiting send must not hold up.
import type { TensorLike } from "../../../tensor/tensor.js";
import { LAYOUT_NAMES, isStrided } from "../layouts.js";
import type { LayoutName } from "../layouts.js";
import { LARGE, LAST_TAG, range } from "../trial.js";
import type { Case, Trial } from "../trial.js";
import { DTYPES, elements } from "../values.js";

const EAGER_FLOATS = (64 * 1024) / 4;

/** One rank after another, so that no send needs to finish before its receive is posted. */
async function aroundRing(trial: Trial, sent: TensorLike, received: TensorLike, tag = 0) {
  const send = () => trial.call("send", sent, trial.next, { tag });
  if (trial.rank === 0) await send();
  const sender = await trial.call("recv", received, trial.previous, { tag });
  trial.equal("recv's result", sender, trial.previous);
  if (trial.rank !== 0) await send();
}

/** What this rank sends to the next one as message `id`, and a tensor for the previous one's. */
async function message(trial: Trial, count: number, id: number, layouts: LayoutName[] = []) {
  const from = (rank: number) => [100 * rank + id, 1] as const;
  return [
    await trial.pattern(count, from(trial.rank), undefined, layouts[0]),
    await trial.pattern(count, [-1, 0], from(trial.previous), layouts[1]),
  ] as const;
}

const hasTags = (trial: Trial) =>
  !trial.refuses({ method: "send", dtype: "float32", tagged: true });

const cases: Record<string, Case> = {
  async "send and recv: empty, short and long tensors"(trial) {
    for (const count of [0, 1, 1000, EAGER_FLOATS, EAGER_FLOATS + 1, LARGE]) {
      await aroundRing(trial, ...(await message(trial, count, count % 100)));
      await trial.verify(`${count} elements`);
    }
  },

  async "send and recv: every dtype"(trial) {
    const from = (rank: number) => range(9).map((i) => Number(i % 3 === rank % 3));
    for (const dtype of DTYPES) {
      const sent = await trial.tensor(from(trial.rank), undefined, { dtype });
      if (trial.refuses({ method: "send", dtype })) {
        await trial.checkRefusal(dtype, trial.call("send", sent, trial.next));
        continue;
      }
      const received = await trial.tensor(from(trial.rank), from(trial.previous), { dtype });
      await aroundRing(trial, sent, received);
      await trial.verify(dtype);
    }
  },

  async "send and recv: strided views"(trial) {
    for (const [i, layout] of LAYOUT_NAMES.entries()) {
      const layouts = [layout, LAYOUT_NAMES.at(-1 - i)!];
      const [sent, received] = await message(trial, i === 4 ? LARGE : 12, i, layouts);
      if (!trial.refuses({ method: "send", dtype: "float32", strided: layouts.some(isStrided) })) {
        await aroundRing(trial, sent, received);
        await trial.verify(layouts.join(" to "));
      } else if (isStrided(layout)) {
        await trial.checkRefusal(layout, trial.call("send", sent, trial.next));
      } else {
        await trial.checkRefusal(layouts[1]!, trial.call("recv", received, trial.previous));
      }
    }
  },

  async "messages of one tag arrive in order, whatever their sizes"(trial) {
    if (trial.rank > 1) return;
    const peer = 1 - trial.rank;
    const calls: Promise<unknown>[] = [];
    for (const [id, count] of [LARGE, 3, 3, LARGE, 0, LARGE, 3].entries()) {
      const x = await trial.pattern(count, trial.rank === 0 ? [id, 1] : [-1, 0], [id, 1]);
      calls.push(trial.rank === 0 ? trial.group.send(x, peer) : trial.call("recv", x, peer));
    }
    await Promise.all(calls);
  },

  async "a send of 64 KiB needs no posted receive, and frees its buffer"(trial) {
    if (trial.departs("eagerSend")) return;
    const [sent, received] = await message(trial, EAGER_FLOATS, 0);
    const overwritten = await trial.pattern(EAGER_FLOATS, [100 * trial.rank, 1], [0, 1]);
    await trial.call("send", overwritten, trial.next);
    await trial.call("broadcast", trial.rank === 0 ? sent : overwritten, 0);
    await trial.call("recv", received, trial.previous);
  },

  async "messages are matched by tag"(trial) {
    const [small, large] = [await message(trial, 3, 1), await message(trial, LARGE, 2)];
    if (!hasTags(trial)) {
      await trial.checkRefusal("a tag", trial.call("send", small[0], trial.next, { tag: 1 }));
      const batch = [{ recv: await trial.tensor([0]), from: trial.previous, tag: 1 }];
      return trial.checkRefusal("a tag in a batch", trial.call("batchSendRecv", batch));
    }
    await trial.call("batchSendRecv", [
      { send: large[0], to: trial.next, tag: LAST_TAG },
      { send: small[0], to: trial.next, tag: 1 },
      { recv: small[1], from: trial.previous, tag: 1 },
      { recv: large[1], from: trial.previous, tag: LAST_TAG },
    ]);
    await aroundRing(trial, ...(await message(trial, 3, 3)), 7);
  },

  async "a waiting send or receive holds up no other tag and no collective"(trial) {
    if (trial.departs("overtaking") || !hasTags(trial)) return;
    const { group, next, previous } = trial;
    const [first, second] = [await message(trial, LARGE, 1), await message(trial, LARGE, 2)];
    const waiting = [group.send(first[0], next, { tag: 1 }), group.recv(second[1], previous)];
    await aroundRing(trial, ...(await message(trial, 3, 3)), 2);
    await trial.call("barrier");
    await trial.call("recv", first[1], previous, { tag: 1 });
    await trial.call("send", second[0], next);
    await Promise.all(waiting);
  },

  async "recv from any rank gives the sender"(trial) {
    const { rank, size } = trial;
    if (trial.refuses({ method: "recv", dtype: "float32", anySource: true })) {
      return trial.checkRefusal('"any"', trial.call("recv", await trial.tensor([0]), "any"));
    }
    for (const count of [2, LARGE]) {
      if (rank !== 0) await trial.call("send", await trial.pattern(count, [rank, 0]), 0);
      const senders: number[] = [];
      while (rank === 0 && senders.length < size - 1) {
        const arena = await trial.arena([{ before: elements("float32", count) }], {
          dtype: "float32",
        });
        senders.push((await trial.call("recv", arena.tensors[0], "any")) as number);
        const values = new Set(Array.from(await trial.release(arena)));
        trial.equal("what came from any rank", values, new Set(senders.slice(-1)));
      }
      if (rank === 0) trial.equal("the senders", new Set(senders), new Set(range(size).slice(1)));
      await trial.call("barrier");
    }
  },
};

/** A group of one has nobody to talk to but itself, which `batchSendRecv`'s cases cover. */
export const pointToPointCases: Record<string, Case> = Object.fromEntries(
  Object.entries(cases).map(([name, run]) => [
    name,
    async (trial: Trial) => (trial.size > 1 ? run(trial) : undefined),
  ]),
);
