// Makes each kind of failure, in a group of its own, and gives the codes that this rank saw.
import { initProcessGroup } from "@rankwise/core";
import { files } from "../backend.ts";

export default async function ({ rank, tell, heard }) {
  const world = await initProcessGroup({ backend: files(), timeoutMs: 60_000 });
  const x = new Float32Array(2);
  const codeOf = async (call) => {
    const group = await world.newGroup([0, 1]);
    return call(group)
      .then(() => group.barrier())
      .catch(({ code }) => code);
  };
  const codes = [
    await codeOf((group) => group.allReduce(x, { op: rank ? "min" : "max" })),
    await codeOf((group) => group.allReduce(x.subarray(rank))),
    await codeOf((group) => group.allReduce(x, { op: rank ? "sum" : "band" }).catch(() => {})),
    await codeOf((group) => group.recv(x, 1 - rank, { timeoutMs: 50 })),
  ];
  await tell("codes", codes);
  if (rank === 1) await heard("never");
  const { code, ranks } = await world.barrier().catch((error) => error);
  await world.close();
  return { code, ranks };
}
