// Each collective as NCCL calls: its own where NCCL has it, or else a group of others.
import { DTYPE_BYTES } from "@rankwise/core/backend";
import type { Collective, CollectiveMethod, View } from "@rankwise/core/backend";
import { NOWHERE, Program, shifted } from "./program.js";
import type { Place } from "./program.js";
import { Stager } from "./stager.js";
import { asBytes, factorBits, forReduction } from "./wire.js";
import type { Wire } from "./wire.js";

/** This rank's place in its group and on its host. */
export interface Position {
  readonly rank: number;
  readonly size: number;
  readonly device: number;
}

interface Planner extends Position {
  readonly program: Program;
  readonly stage: Stager;
  readonly wire: Wire;
}

type Plan = (operation: Collective, planner: Planner) => void;

/** What goes to one rank, or comes from it. */
interface Block {
  readonly place: Place;
  readonly count: number;
}

/** Ranks that take no part have no entry. */
type ByRank<T> = readonly (T | undefined)[];

const areEven = (views: readonly View[]): boolean =>
  views.every(({ count }) => count === views[0]!.count);

/** Whether they are the same elements, given that core allows no other overlap. */
function coincide(a: View, b: View): boolean {
  const start = ({ data, offset, dtype }: View) =>
    (data as { address: bigint }).address + BigInt(offset * DTYPE_BYTES[dtype]);
  return a.device !== "cpu" && start(a) === start(b);
}

/** The counts that `allToAllSingle` cuts a tensor into. */
const splitsOf = (view: View, splits: readonly number[] | undefined, size: number) =>
  splits ?? Array.from({ length: size }, () => view.count / size);

/** ncclAlltoAll, ncclGather and ncclScatter need even counts, which no rank can vouch for alone. */
function exchange(planner: Planner, sends: ByRank<Block>, receives: ByRank<Block>): void {
  const { rank, size, program, stage, wire } = planner;
  for (let peer = 0; peer < size; peer++) {
    const [send, receive] = [sends[peer], receives[peer]];
    if (peer !== rank) {
      if (send) program.call("send", send.place, NOWHERE, send.count, wire, peer);
      if (receive) program.call("recv", NOWHERE, receive.place, receive.count, wire, peer);
    } else if (send && receive) {
      stage.forward(send.place, receive.place, send.count);
    }
  }
}

function exchangeLists(planner: Planner, inputs: ByRank<View>, outputs: ByRank<View>): void {
  const { rank, stage } = planner;
  const inPlace = !!inputs[rank] && !!outputs[rank] && coincide(inputs[rank], outputs[rank]);
  const blocks = (views: ByRank<View>, how: "read" | "write") =>
    views.map((view, peer) =>
      view && !(inPlace && peer === rank)
        ? { place: stage[how]([view]), count: view.count }
        : undefined,
    );
  exchange(planner, blocks(inputs, "read"), blocks(outputs, "write"));
}

const onlyAt = (root: number, view: View): ByRank<View> => Object.assign([], { [root]: view });

const allReduce: Plan = ({ inputs }, { program, stage, wire }) => {
  for (const view of inputs) {
    const place = stage.update(view);
    program.call("allReduce", place, place, view.count, wire);
  }
};

const allGather: Plan = ({ inputs, outputs }, { rank, program, stage, wire }) => {
  const source = stage.read(inputs);
  if (areEven(outputs)) {
    return program.call("allGather", source, stage.write(outputs), inputs[0]!.count, wire);
  }
  outputs.forEach((view, root) => {
    const target = stage.write([view]);
    program.call("broadcast", root === rank ? source : target, target, view.count, wire, root);
  });
};

const reduceScatter: Plan = ({ inputs, outputs }, { rank, program, stage, wire }) => {
  const target = stage.write(outputs);
  if (areEven(inputs)) {
    return program.call("reduceScatter", stage.read(inputs), target, outputs[0]!.count, wire);
  }
  inputs.forEach((view, root) => {
    program.call(
      "reduce",
      stage.read([view]),
      root === rank ? target : NOWHERE,
      view.count,
      wire,
      root,
    );
  });
};

const PLANS: Partial<Record<CollectiveMethod, Plan>> = {
  allReduce,
  allReduceCoalesced: allReduce,
  allGather,
  allGatherSingle: allGather,
  reduceScatter,
  reduceScatterSingle: reduceScatter,

  reduce({ inputs, root }, { rank, program, stage, wire }) {
    const place = rank === root ? stage.update(inputs[0]!) : stage.read(inputs);
    program.call("reduce", place, rank === root ? place : NOWHERE, inputs[0]!.count, wire, root);
  },

  broadcast({ inputs, outputs, root }, { rank, program, stage, wire }) {
    const place = rank === root ? stage.read(inputs) : stage.write(outputs);
    program.call("broadcast", place, place, (inputs[0] ?? outputs[0]!).count, wire, root);
  },

  gather: ({ inputs, outputs, root }, planner) =>
    exchangeLists(planner, onlyAt(root, inputs[0]!), outputs),

  scatter: ({ inputs, outputs, root }, planner) =>
    exchangeLists(planner, inputs, onlyAt(root, outputs[0]!)),

  allToAll: ({ inputs, outputs }, planner) => exchangeLists(planner, inputs, outputs),

  allToAllSingle({ inputs, outputs, inputSplits, outputSplits }, planner) {
    const { size, stage, wire } = planner;
    const cut = (start: Place, counts: readonly number[]): Block[] => {
      let done = 0;
      return counts.map((count) => {
        const place = shifted(start, done * wire.width);
        done += count;
        return { place, count };
      });
    };
    exchange(
      planner,
      cut(stage.read(inputs), splitsOf(inputs[0]!, inputSplits, size)),
      cut(stage.write(outputs), splitsOf(outputs[0]!, outputSplits, size)),
    );
  },

  // Whatever the byte holds, no rank gets the sum before all have given theirs.
  barrier(_, { program, wire }) {
    const place = program.reserve("scratch", 1);
    program.call("allReduce", place, place, 1, wire);
  },
};

const REDUCING = new Set(Object.keys(PLANS).filter((method) => /reduce/i.test(method)));

export const hasPlan = ({ method }: Collective): boolean => method in PLANS;

export function planCollective(operation: Collective, { rank, size, device }: Position): Program {
  const { method, dtype, op } = operation;
  const wire = REDUCING.has(method) ? forReduction(operation, size) : asBytes(dtype);
  const program = new Program(op === "premulSum" ? factorBits(operation) : undefined);
  program.beginPart("collective");
  const stage = new Stager(program, wire, device);
  PLANS[method]!(operation, { rank, size, device, program, stage, wire });
  return program;
}
