// `grow()` on the doubles. No communicator may be left over, even from a round that failed.
import { expect, onTestFinished, test } from "vitest";
import { start } from "./run.js";

test.for([false, true])(
  "a group outlasts a stalled newcomer, grows, and shrinks (with gloo-tcp: %s)",
  async (withGloo) => {
    const job = await start("growth", { size: 4, args: { withGloo } });
    onTestFinished(() => job.stop());
    const [first, second, stalled, newcomer] = job.ranks;
    await stalled.heard("stalled");
    for (const member of [first, second]) member.tell("stalled");
    await first.heard("passed over");
    newcomer.tell("join");
    await Promise.all([first, second, newcomer].map((rank) => rank.heard("grown")));
    first.kill();
    expect(await second.outcome).toMatchObject({ value: [[3], [7], [6]], exitCode: 0 });
    expect(await newcomer.outcome).toMatchObject({ value: [[7], [6]], exitCode: 0 });
  },
);
