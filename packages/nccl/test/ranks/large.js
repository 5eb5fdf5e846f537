// Scenarios for two ranks, with messages that no buffer on the way could hold.
import { CudaTensor } from "@rankwise/nccl";
import { filled, valuesOf } from "./helpers.js";

export async function beyondInt32(group) {
  const x = CudaTensor.zeros("uint8", 2 ** 31 + 8);
  const ends = [x.slice(0, 2), x.slice(-2)];
  if (group.rank === 0) ends.forEach((end, i) => end.upload(Uint8Array.of(i + 1, 9)));
  await (group.rank === 0 ? group.send(x, 1) : group.recv(x, 0));
  const bytes = ends.flatMap((end) => [...end.download()]);
  x.dispose();
  return bytes;
}

export async function swap(group) {
  const [x, y] = [filled(2 ** 24, group.rank), filled(2 ** 24, -1)];
  const peer = 1 - group.rank;
  await group.batchSendRecv([
    { send: x, to: peer },
    { recv: y, from: peer },
  ]);
  return valuesOf(y);
}
