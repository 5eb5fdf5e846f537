// Pipeline schedules as plain data: what each rank does, in order.
import { checkInteger, checkNoOtherOptions, invalidArgument, show } from "../errors.js";

export interface PipelineAction {
  pass: "forward" | "backward";
  /** Stage `s` lives on rank `s % ranks`. */
  stage: number;
  microbatch: number;
}

/** A list of actions per rank. */
export type Schedule = readonly (readonly PipelineAction[])[];

export interface PipelineSize {
  ranks: number;
  /** Stages per rank. */
  chunks: number;
  microbatches: number;
}

type Planner = (rank: number, size: PipelineSize) => PipelineAction[];

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** The stages of a rank, in the order that a forward pass meets them. */
export const stagesOf = (rank: number, ranks: number, chunks: number): number[] =>
  range(chunks).map((chunk) => chunk * ranks + rank);

/** All forwards and all backwards of a rank, each taking `round` microbatches through a stage at a time. */
function passes(rank: number, { ranks, chunks, microbatches }: PipelineSize, round: number) {
  const through = (pass: PipelineAction["pass"], stages: number[]): PipelineAction[] =>
    range(microbatches / round).flatMap((index) =>
      stages.flatMap((stage) =>
        range(round).map((place) => ({ pass, stage, microbatch: index * round + place })),
      ),
    );
  const stages = stagesOf(rank, ranks, chunks);
  return [through("forward", stages), through("backward", stages.toReversed())] as const;
}

/** Runs `lead` forwards, then one forward and one backward in turn, then the backwards that are left. */
const alternate = (forwards: PipelineAction[], backwards: PipelineAction[], lead: number) => [
  ...forwards.slice(0, lead),
  ...backwards.flatMap((backward, index) => [
    ...forwards.slice(lead + index, lead + index + 1),
    backward,
  ]),
];

const PLANNERS = {
  none: (rank, size) => passes(rank, size, 1).flat().sort(byMicrobatch),

  gpipe: (rank, size) => passes(rank, size, Math.max(size.microbatches, 1)).flat(),

  "1f1b"(rank, size) {
    if (size.chunks > 1) {
      throw invalidArgument(`"1f1b" takes 1 chunk per rank, not ${size.chunks}: use "interleaved"`);
    }
    return alternate(...passes(rank, size, 1), size.ranks - rank - 1);
  },

  interleaved(rank, { ranks, chunks, microbatches }) {
    // The pattern needs whole rounds. Leaving actions out of a schedule cannot make it deadlock.
    const whole = { ranks, chunks, microbatches: Math.ceil(microbatches / ranks) * ranks };
    const lead = 2 * (ranks - rank - 1) + (chunks - 1) * ranks;
    return alternate(...passes(rank, whole, ranks), lead).filter(
      ({ microbatch }) => microbatch < microbatches,
    );
  },
} satisfies Record<string, Planner>;

const byMicrobatch = (a: PipelineAction, b: PipelineAction) => a.microbatch - b.microbatch;

export type ScheduleName = keyof typeof PLANNERS;

/** One of the built-in schedules. Each takes any number of microbatches. */
export function pipelineSchedule(
  name: ScheduleName,
  { ranks, chunks, microbatches, ...others }: PipelineSize,
): Schedule {
  if (!Object.hasOwn(PLANNERS, name)) {
    throw invalidArgument(
      `the schedule must be one of ${show(Object.keys(PLANNERS))}, but is ${show(name)}`,
    );
  }
  checkNoOtherOptions("pipelineSchedule", others);
  checkInteger("ranks", ranks, 1);
  checkInteger("chunks", chunks, 1);
  checkInteger("microbatches", microbatches, 0);
  return range(ranks).map((rank) => PLANNERS[name](rank, { ranks, chunks, microbatches }));
}
