// gloo-tcp with one defect in how it fails, which the suite's Sync failure cases must find.
import { DistError } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";

const changed = ({ code, message, worldRanks }, change) =>
  new DistError(change.code ?? code, change.message ?? message, { worldRanks, ...change });

/** `report` gives what is reported instead of a failure, if anything is. */
const DEFECTS = {
  code: { report: (failure) => changed(failure, { code: "ERR_DIST_BACKEND" }) },
  ranks: { report: (failure) => changed(failure, { worldRanks: [1] }) },
  cause: { report: (failure) => changed(failure, { message: `seen by ${process.pid}` }) },
  result: { report: () => undefined },
  spread: { report: (failure, world) => (world.onFailure(failure), failure) },
  "no shrink": { survivors: undefined },
  "split brain": {
    survivors(listener) {
      for (const rank of [0, 1, 2]) if (rank !== this.rank) listener.onLost(rank, true);
      return { send() {} };
    },
  },
};

export function defective({ args: defect }) {
  const { report = (failure) => failure, ...members } = DEFECTS[defect];
  const backend = glooTcp();

  async function connect(world) {
    const reporting = (context) => ({
      ...context,
      onFailure(failure) {
        const reported = report(failure, world);
        if (reported) context.onFailure(reported);
      },
    });
    const wrap = (inner, { rank }) => ({
      rank,
      run(operation) {
        try {
          inner.run(operation);
        } catch (failure) {
          const reported = report(failure, world);
          if (reported) throw reported;
        }
      },
      subgroup: (context) => wrap(inner.subgroup(reporting(context)), context),
      fail: (failure) => inner.fail(failure),
      close() {
        const closing = inner.close();
        return { done: closing.done.catch(() => {}), waitSync: () => closing.waitSync() };
      },
      ...members,
    });
    return wrap(await backend.connect(reporting(world)), world);
  }
  return { backend: { ...backend, connect } };
}

const BROKEN_UPLOADS = {
  throws: () => Promise.reject(new Error("the device is full")),
  crashes: () => process.kill(process.pid, "SIGTERM"),
};

export function withBrokenDevice() {
  const upload = BROKEN_UPLOADS[process.env.UPLOAD];
  return { backend: glooTcp(), device: upload && { upload } };
}
