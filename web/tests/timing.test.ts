import { expect, test, vi } from "vitest";
import { afterPause, oneAtATime } from "../src/timing";

test("callers that arrive during a run share the next one", async () => {
  const work = vi.fn(async () => {});
  const run = oneAtATime(work);
  await Promise.all([run(), run(), run()]);
  expect(work).toHaveBeenCalledTimes(2);
});

test("calls that never pause still run the work by the deadline", () => {
  vi.useFakeTimers();
  const work = vi.fn();
  const soon = afterPause(work, 500, 3000);
  for (let time = 0; time < 3100; time += 100) {
    soon();
    vi.advanceTimersByTime(100);
  }
  expect(work).toHaveBeenCalledTimes(1);
  vi.useRealTimers();
});
