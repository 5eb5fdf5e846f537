// A schedule as a chart in text.
import type { PipelineAction, Schedule } from "./schedule.js";
import { DURATION, timelineOf } from "./timeline.js";

/**
 * A line per stage, grouped by rank, with time running to the right. `F0` is the forward of microbatch
 * 0, `B0` its backward, and a dot is a moment at which the rank is idle.
 */
export function drawSchedule(schedule: Schedule): string {
  const all = schedule.flat();
  const count = (key: "stage" | "microbatch") => new Set(all.map((action) => action[key])).size;
  const [ranks, microbatches] = [schedule.length, count("microbatch")];
  const startOf = timelineOf(schedule, { ranks, chunks: count("stage") / ranks, microbatches });
  const endOf = (action: PipelineAction) => startOf(action) + DURATION[action.pass];
  const length = all.reduce((latest, action) => Math.max(latest, endOf(action)), 0);
  const width = `F${microbatches - 1}`.length;

  function line(actions: readonly PipelineAction[], stage: number): string {
    const cells = Array<string>(length).fill("·");
    for (const action of actions) {
      const [start, isShown] = [startOf(action), action.stage === stage];
      cells.fill(isShown ? "─".repeat(width) : "", start, endOf(action));
      if (isShown) cells[start] = `${action.pass === "forward" ? "F" : "B"}${action.microbatch}`;
    }
    return cells.map((cell) => cell.padEnd(width)).join("");
  }
  return schedule
    .flatMap((actions, rank) =>
      [...new Set(actions.map(({ stage }) => stage))].map((stage) =>
        `rank ${rank}, stage ${stage}  ${line(actions, stage)}`.trimEnd(),
      ),
    )
    .join("\n");
}
