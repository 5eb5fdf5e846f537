// A rank in a worker thread that leaves calls on host arrays pending, some on transferred buffers.
import { initProcessGroup } from "@rankwise/core";
import { nccl } from "@rankwise/nccl";

const world = await initProcessGroup({ backend: nccl() });
const [kept, moved] = [new Float32Array(100_000), new Float32Array(100_000)];
const receiving = world.recv(moved, 1);
structuredClone(moved.buffer, { transfer: [moved.buffer] });
await Promise.all([receiving, world.allReduce(kept)]);
