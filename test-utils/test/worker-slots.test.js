import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { acquireSlot, serveWorkerSlots } from "../worker-slots/index.js";

test("two hold slots at a time, in the order asked, and one that stops waiting frees none", async () => {
  const { env, close } = await serveWorkerSlots();
  const path = env.TEST_SLOTS_SOCKET;
  const holders = [await acquireSlot(path), await acquireSlot(path)];
  const impatient = connect(path);
  await once(impatient, "connect");
  const [third, fourth] = [acquireSlot(path), acquireSlot(path)];
  const isGranted = (slot) => Promise.race([slot.then(() => true), sleep(100, false)]);

  impatient.destroy();
  expect(await isGranted(third)).toBe(false);
  holders[1].destroy();
  await third;
  expect(await isGranted(fourth)).toBe(false);
  holders[0].destroy();
  for (const socket of await Promise.all([third, fourth])) socket.destroy();

  close();
  expect(existsSync(path)).toBe(false);
});
