// The deadline that all the packages share, on a fake clock.
import { Deadline } from "@rankwise/store/runtime";
import { afterEach, beforeEach, expect, test, vi } from "vitest";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

// The process seems busy throughout, so that none of the time that the tests skip is taken for a stop.
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  vi.spyOn(process, "cpuUsage").mockImplementation(() => ({
    user: performance.now() * 1000,
    system: 0,
  }));
});
afterEach(() => void vi.useRealTimers());

test.each([50, LONGEST_TIMER_MS, 2 * LONGEST_TIMER_MS + 50])("expires once, after %d ms", (ms) => {
  const onExpiry = vi.fn();
  const deadline = new Deadline(ms, onExpiry);
  vi.advanceTimersByTime(ms - 10);
  expect([onExpiry.mock.calls.length, deadline.passed, deadline.remainingMs]).toEqual([
    0,
    false,
    10,
  ]);
  vi.advanceTimersByTime(10);
  expect([onExpiry.mock.calls.length, deadline.passed, deadline.remainingMs]).toEqual([1, true, 1]);
  expect(vi.getTimerCount()).toBe(0);
});

test("an infinite one holds a timer until it is cancelled, and never expires", () => {
  const onExpiry = vi.fn();
  const deadline = new Deadline(Infinity, onExpiry);
  vi.advanceTimersByTime(3 * LONGEST_TIMER_MS);
  expect([vi.getTimerCount(), deadline.remainingMs]).toEqual([1, LONGEST_TIMER_MS]);
  deadline.cancel();
  expect(vi.getTimerCount()).toBe(0);
  expect(onExpiry).not.toHaveBeenCalled();
});
