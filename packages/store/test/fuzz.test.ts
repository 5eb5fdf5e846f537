// Seeded fuzzing of the two parsers: the server's requests and the file's records.
import { TcpStore } from "@rankwise/store";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeRecords, replayRecords } from "../lib/file/records.js";
import { Table } from "../lib/table.js";
import { Session } from "../lib/tcp/session.js";
import { Waits } from "../lib/tcp/waits.js";
import { Reader } from "../lib/tcp/wire.js";
import { closedAfterTest, field, frame, sendRaw, u64, VALIDATE } from "./support.js";

const runs = (numRuns) => ({ seed: 20_261_225, numRuns });
const bytes = fc.uint8Array({ maxLength: 24 }).map((array) => Buffer.from(array));
const key = fc.constantFrom("/a", "/b", "/é", "/");
const entry = fc.tuple(key, bytes);
const contents = (table) => table.keys().map((name) => [name, table.get(name)]);

/** Overwrites a few bytes and cuts the end off, which keeps most of the structure. */
const damaged = (valid) =>
  fc
    .tuple(valid, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 }), fc.nat(12))
    .map(([original, edits, cut]) => {
      const copy = Buffer.from(original);
      for (const [at, byte] of edits) copy[at % copy.length] = byte;
      return copy.subarray(0, Math.max(copy.length - cut, 0));
    });

const of = (...opcodes) => fc.constantFrom(...opcodes);
const list = (item) => fc.array(item, { maxLength: 3 }).map((all) => [u64(all.length), ...all]);
const pair = entry.map((both) => Buffer.concat(both.map(field)));
const request = fc
  .oneof(
    fc.tuple(of(7, 12, 17)),
    fc.tuple(of(3, 8, 15, 16), key.map(field)),
    fc.tuple(of(1, 9, 14), pair),
    fc.tuple(of(2), pair, bytes.map(field)),
    fc.tuple(of(4, 18), fc.constant(field("/counter")), fc.nat(3).map(u64)),
    fc.tuple(of(5, 6, 10), list(key.map(field))),
    fc.tuple(of(11), list(pair)),
  )
  .map((parts) => frame(...parts.flat()));
const requests = fc.array(request, { minLength: 1, maxLength: 12 });

/** Serves `stream`, delivered in pieces of the given sizes, until it ends or is refused. */
async function serve(stream, sizes) {
  async function* pieces() {
    for (let at = 0, turn = 0; at < stream.length; turn++) {
      yield stream.subarray(at, (at += sizes[turn % sizes.length]));
    }
  }
  const [table, replies] = [new Table(), []];
  const socket = { cork() {}, uncork() {}, write: (reply) => replies.push(reply.toString("hex")) };
  const channel = { reader: new Reader(pieces()), send: (message) => message.writeTo(socket) };
  const session = new Session(channel, table, new Waits(table));
  for (let served = 0; ; served++) {
    try {
      await session.serveRequest();
    } catch (error) {
      session.stopWaiting();
      return { served, why: error.message, state: contents(table), replies };
    }
  }
}

const sizes = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1, maxLength: 5 });

test("valid requests are all served, however the stream is cut into pieces", async () => {
  const property = fc.asyncProperty(requests, sizes, async (frames, pieces) => {
    const whole = await serve(Buffer.concat(frames), [Infinity]);
    expect(whole.served).toBe(frames.length);
    expect(await serve(Buffer.concat(frames), pieces)).toEqual(whole);
  });
  await fc.assert(property, runs(300));
});

const damagedRequests = damaged(requests.map((frames) => Buffer.concat(frames)));

test("damaged requests end in a refusal that was meant", async () => {
  const property = fc.asyncProperty(damagedRequests, sizes, async (stream, pieces) => {
    const { why } = await serve(stream, pieces);
    expect(why).toMatch(/closed the connection|past the limit|opcode|magic|Cannot add/);
  });
  await fc.assert(property, runs(1000));
});

test("a real server outlives damaged requests", async () => {
  const store = await closedAfterTest(TcpStore.listen());
  let round = 0;
  const property = fc.asyncProperty(fc.oneof(damagedRequests, bytes), async (stream) => {
    await sendRaw(store.port, Buffer.concat([VALIDATE, stream]), { end: true });
    expect(await store.add("a counter that is left alone", 1)).toBe(++round);
  });
  await fc.assert(property, runs(150));
});

const records = fc.array(entry, { minLength: 1, maxLength: 8 });

test("a log cut anywhere gives its whole records, and the rest once that arrives", () => {
  const property = fc.property(records, fc.nat(), (entries, at) => {
    const log = encodeRecords(entries);
    const cut = at % (log.length + 1);
    const whole = entries.filter((_, i) => encodeRecords(entries.slice(0, i + 1)).length <= cut);
    const table = new Table();
    const used = replayRecords(log.subarray(0, cut), table);
    expect(contents(table)).toEqual([...new Map(whole)]);
    expect(used + replayRecords(log.subarray(used), table)).toBe(log.length);
    expect(contents(table)).toEqual([...new Map(entries)]);
  });
  fc.assert(property, runs(500));
});

test("a damaged log gives only values that are in it, or is refused whole", () => {
  const property = fc.property(damaged(records.map(encodeRecords)), (log) => {
    const table = new Table();
    let used = 0;
    try {
      used = replayRecords(log, table);
    } catch (error) {
      expect([error.message, table.size]).toEqual([expect.stringContaining("damaged"), 0]);
    }
    expect(used).toBeLessThanOrEqual(log.length);
    for (const [, value] of contents(table)) expect(log.includes(value, 0)).toBe(true);
  });
  fc.assert(property, runs(2000));
});
