// One rank of a test job: meets the others as its argument says, and sends its parent the outcome.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { rendezvous } from "../../lib/rendezvous/index.js";

const { rounds = 1, pauseMs = 0, die = false, ...options } = JSON.parse(process.argv[2]);

const count = (what) =>
  process.platform === "linux" ? readdirSync(`/proc/self/${what}`).length : 0;

async function meet(round) {
  const meeting = await rendezvous({ timeoutMs: 60_000, backends: ["cpu"], ...options });
  const { rank, size, localRank, members, localAddress } = meeting;
  try {
    const values = await meeting.exchange("round", `${round}:${rank}`);
    if (die) process.kill(process.pid, "SIGKILL");
    await meeting.exchange("again", "");
    if (pauseMs) await sleep(pauseMs);
    await meeting.store.set(`note/${rank}`, "kept");
    const note = String(await meeting.store.get("note/0"));
    await meeting.finish();
    const secret = Buffer.from(meeting.secret).toString("hex");
    return {
      rank,
      size,
      localRank,
      members,
      localAddress,
      secret,
      values,
      note,
      held: count("fd") + count("task"),
    };
  } catch (error) {
    await meeting.abandon(error);
    throw error;
  }
}

// Starting on a signal keeps a slow start-up from deciding the order of arrival.
process.send("ready");
await once(process, "message");
const outcome = { rounds: [] };
try {
  for (let round = 0; round < rounds; round++) outcome.rounds.push(await meet(round));
} catch ({ code, message, ranks }) {
  outcome.error = { code, message, ranks };
}
process.send(outcome, () => process.disconnect());
