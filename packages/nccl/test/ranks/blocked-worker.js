// A rank in a worker thread that blocks in a call on a host array.
import { initProcessGroup } from "@rankwise/core";
import { nccl } from "@rankwise/nccl";

const world = await initProcessGroup({ backend: nccl() });
world.allReduceSync(new Float32Array(1000));
