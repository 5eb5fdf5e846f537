// Cases for what the method `messages` brings: listeners, tags on objects, and objects from any rank.
import type { Message } from "../../../calls/objects.js";
import type { MessagesOptions } from "../../../calls/options.js";
import { LAST_TAG, range } from "../trial.js";
import type { Case, Trial } from "../trial.js";

const DONE = { done: true, value: undefined };

/** The value of the last tag is more than an eager send. */
const messageOf = (from: number, tag: number): Message => ({
  from,
  tag,
  value: `${from}.${tag}`.padEnd(tag === LAST_TAG ? 150_000 : 0),
});

/** Sends each of `ranks` a message per tag while `receive` runs, and keeps later sends out of it. */
async function whileSending(
  trial: Trial,
  ranks: number[],
  tags: number[],
  receive: () => Promise<unknown>,
) {
  if (trial.departs("overtaking")) return;
  const { group, rank } = trial;
  const sends = tags.flatMap((tag) =>
    ranks.map((to) => group.sendObject(messageOf(rank, tag).value, to, { tag })),
  );
  await Promise.all([...sends, receive()]);
  await trial.call("barrier");
}

/** The first `count` messages of a new listener. */
async function listen(trial: Trial, count: number, options?: MessagesOptions): Promise<Message[]> {
  const messages: Message[] = [];
  for await (const message of (await trial.call("messages", options)) as AsyncIterable<Message>) {
    if (messages.push(message) === count) break;
  }
  return messages;
}

export const messageCases: Record<string, Case> = {
  "objects are matched by tag": (trial) =>
    whileSending(trial, [trial.next], [LAST_TAG, 1, 2], async () => {
      const { previous } = trial;
      for (const tag of [2, LAST_TAG, 1]) {
        const value = await trial.call("recvObject", previous, { tag });
        trial.equal(`the value of tag ${tag}`, value, messageOf(previous, tag).value);
      }
    }),

  async "recvObject takes any rank"(trial) {
    const ranks = range(trial.size);
    for (const tag of [LAST_TAG, 0]) {
      await whileSending(trial, ranks, [tag], async () => {
        const values = new Set<unknown>();
        for (const _ of ranks) values.add(await trial.call("recvObject", "any", { tag }));
        const expected = new Set(ranks.map((from) => messageOf(from, tag).value));
        trial.equal(`the values of tag ${tag}`, values, expected);
      });
    }
  },

  "messages yields every rank's objects, in the order that each sent them"(trial) {
    const [ranks, tags] = [range(trial.size), [2, LAST_TAG, 1, 2]];
    return whileSending(trial, ranks, tags, async () => {
      const messages = await listen(trial, ranks.length * tags.length);
      trial.equal(
        "the messages, by sender,",
        messages.toSorted((a, b) => a.from - b.from),
        ranks.flatMap((from) => tags.map((tag) => messageOf(from, tag))),
      );
    });
  },

  "messages with a tag leaves the other tags, and leaving its loop loses nothing": (trial) =>
    whileSending(trial, [trial.next], [1, 2, 2], async () => {
      const { previous } = trial;
      for (const tag of [2, 2, "any"] as const) {
        const expected = [messageOf(previous, tag === "any" ? 1 : tag)];
        trial.equal(`the next message of tag ${tag}`, await listen(trial, 1, { tag }), expected);
      }
    }),

  async "messages ends at its signal, and at close"(trial) {
    const { group, size, next } = trial;
    await whileSending(trial, [next], [1], () => listen(trial, 1));
    if (trial.departs("overtaking")) return;
    const child = (await group.newGroup(range(size)))!;
    const controller = new AbortController();
    const [signalled, idle] = [child.messages({ signal: controller.signal }), child.messages()];
    const steps = [signalled.next(), idle.next()];
    await trial.on(child).checkUsable("the start of a listener");
    controller.abort();
    trial.equal("the step whose signal fires", await steps[0], DONE);
    await trial.on(child).checkUsable("a listener's signal");
    await child.close();
    trial.equal("the step that is pending at close", await steps[1], DONE);
    trial.equal("the messages after close", await listen(trial.on(child), 1), []);
  },
};
