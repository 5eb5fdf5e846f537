// Lays the ranks' calls out as Chrome trace events: a process for each rank, tracks for each group.
import { groupBy } from "../group-by.js";
import type { Call, Job } from "./parts.js";

const WORLD_ID = "0";

const metadata = (name: string, pid: number, tid: number, args: object) => ({
  ph: "M",
  name,
  pid,
  tid,
  args,
});

/** Slices on one track must not overlap, so calls that are in flight together get one each. */
function tracksOf(calls: readonly Call[]): Call[][] {
  const tracks: Call[][] = [];
  for (const call of calls) {
    const free = tracks.find((track) => track.at(-1)!.endedAt <= call.startedAt);
    if (free) free.push(call);
    else tracks.push([call]);
  }
  return tracks;
}

function slice(call: Call, pid: number, tid: number, origin: number): object {
  const { method, label, sequence, sync, dtype, bytes, peer, to, from, code } = call;
  const state = call.state === "pending" ? "unfinished" : call.state;
  const nanoseconds = (time: number): number => Math.round((time - origin) * 1e6);
  const [start, end] = [nanoseconds(call.startedAt), nanoseconds(call.endedAt)];
  return {
    ph: "X",
    cat: "rankwise",
    name: [method, label, state !== "completed" && `(${code ?? state})`].filter(Boolean).join(" "),
    pid,
    tid,
    ts: start / 1e3,
    dur: (end - start) / 1e3,
    args: { sequence: sequence || undefined, sync, dtype, bytes, peer, to, from, state, code },
  };
}

export function* chromeEvents(jobs: readonly Job[]): Generator<object> {
  const origin = jobs[0]?.calls[0]?.startedAt ?? 0;
  let id = 0;
  for (const [index, { processes, groups, calls }] of jobs.entries()) {
    const callsByRank = groupBy(calls, ({ rank }) => rank);
    for (const [rank, process] of processes) {
      const pid = ++id;
      const world = jobs.length > 1 ? `world ${index + 1}, ` : "";
      const name = `${world}rank ${rank} (${process.host}, pid ${process.pid})`;
      yield metadata("process_name", pid, pid, { name });
      yield metadata("process_sort_index", pid, pid, { sort_index: pid });
      for (const [group, own] of groupBy(callsByRank.get(rank) ?? [], (call) => call.group)) {
        const name = group === WORLD_ID ? "world" : `group [${groups.get(group)!.join(", ")}]`;
        for (const track of tracksOf(own)) {
          const tid = ++id;
          yield metadata("thread_name", pid, tid, { name });
          for (const call of track) yield slice(call, pid, tid, origin);
        }
      }
    }
  }
}
