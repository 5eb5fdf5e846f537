// Simulates a schedule, which proves that it is complete and cannot deadlock.
import { invalidArgument, show } from "../errors.js";
import type { PipelineAction, PipelineSize, Schedule } from "./schedule.js";

/** A backward pass is about twice the work of a forward one. */
export const DURATION = { forward: 1, backward: 2 } as const;

export const describeAction = ({ pass, stage, microbatch }: PipelineAction): string =>
  `the ${pass} of microbatch ${microbatch} through stage ${stage}`;

/** The action whose result this one takes, if any. */
function prerequisite(action: PipelineAction, stages: number): PipelineAction | undefined {
  const { pass, stage } = action;
  if (pass === "forward") return stage > 0 ? { ...action, stage: stage - 1 } : undefined;
  return stage < stages - 1 ? { ...action, stage: stage + 1 } : { ...action, pass: "forward" };
}

function checkComplete(schedule: Schedule, { ranks, chunks, microbatches }: PipelineSize): void {
  if (!Array.isArray(schedule) || schedule.length !== ranks || !schedule.every(Array.isArray)) {
    throw invalidArgument(`a schedule is a list for each of ${ranks} ranks, not ${show(schedule)}`);
  }
  (schedule as Schedule).forEach((actions, rank) => {
    const due = new Set<string>();
    for (let stage = rank; stage < ranks * chunks; stage += ranks) {
      for (let microbatch = 0; microbatch < microbatches; microbatch++) {
        due.add(describeAction({ pass: "forward", stage, microbatch }));
        due.add(describeAction({ pass: "backward", stage, microbatch }));
      }
    }
    for (const action of actions.map(describeAction)) {
      if (!due.delete(action)) {
        throw invalidArgument(`rank ${rank} of the schedule repeats or does not own ${action}`);
      }
    }
    for (const action of due) throw invalidArgument(`rank ${rank} of the schedule lacks ${action}`);
  });
}

/** When an action would start, were messages instant. */
export type Timeline = (action: PipelineAction) => number;

export function timelineOf(schedule: Schedule, size: PipelineSize): Timeline {
  checkComplete(schedule, size);
  const starts = new Map<string, number>();
  const startOf = (action: PipelineAction) => starts.get(describeAction(action));
  const endOf = (action: PipelineAction | undefined) =>
    action ? (startOf(action) ?? Infinity) + DURATION[action.pass] : 0;

  const done = schedule.map(() => 0);
  const advance = (actions: readonly PipelineAction[], rank: number): boolean => {
    const action = actions[done[rank]!];
    if (!action) return false;
    const needed = prerequisite(action, size.ranks * size.chunks);
    const start = Math.max(endOf(needed), endOf(actions[done[rank]! - 1]));
    if (start === Infinity) return false;
    starts.set(describeAction(action), start);
    done[rank]!++;
    return true;
  };
  while (schedule.map(advance).includes(true));

  const stuck = schedule.flatMap((actions, rank) => {
    const action = actions[done[rank]!];
    return action ? `rank ${rank} cannot start ${describeAction(action)}` : [];
  });
  if (stuck.length > 0) throw invalidArgument(`the schedule deadlocks: ${stuck.join(", and ")}`);
  return (action) => startOf(action)!;
}
