// What backends share to watch signals. Their own tests send real ones.
import { expect, test, vi } from "vitest";

test("two copies of core share one listener and the first counter", async () => {
  const meeting = { rank: 0, members: [{ host: "here", pid: process.pid }] };
  const counters = [0, 1].map(() => ({ countSignal: vi.fn(), signalCount: () => 0 }));
  const watches = [];
  for (const [copy, counter] of counters.entries()) {
    const url = new URL(`../../lib/backend/signals.js?copy=${copy}`, import.meta.url);
    watches.push((await import(url.href)).watchSignals(meeting, counter));
  }
  const own = () => {};
  expect(process.listenerCount("SIGINT")).toBe(0);
  process.on("SIGINT", own);
  expect(counters.map(({ countSignal }) => countSignal.mock.calls.length)).toEqual([1, 0]);

  watches[0].stop();
  watches[0].stop();
  expect(process.listenerCount("SIGINT")).toBe(2);
  watches[1].stop();
  expect(process.listeners("SIGINT")).toEqual([own]);
  process.off("SIGINT", own);
});
