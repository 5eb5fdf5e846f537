// What the conformance suite is told about this backend, on the doubles and on a real GPU alike.
import { CudaTensor } from "@rankwise/nccl";

/** NCCL lacks these. The control plane runs them on host arrays, with every op. */
const HOST_ONLY = ["scan", "scanExclusive", "allReduceWithIndex"];

const ncclRefuses = ({ method, op, tagged, anySource }) =>
  method !== "probe" && (Boolean(tagged || anySource) || ["band", "bor", "bxor"].includes(op));

/** With tensors on the host, which `nccl()` alone stages. */
export const HOST_PROFILE = {
  refuses: (demand) => !HOST_ONLY.includes(demand.method) && ncclRefuses(demand),
  departures: ["halfAccumulation", "floatAvg", "nan"],
};

export const CUDA_PROFILE = {
  ...HOST_PROFILE,
  refuses: (demand) => HOST_ONLY.includes(demand.method) || ncclRefuses(demand),
  device: {
    upload: (data, dtype) => CudaTensor.from(data, { dtype }),
    download: (tensor) => tensor.download(),
    free: (tensor) => tensor.dispose(),
  },
};
