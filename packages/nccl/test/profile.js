// What the conformance suite is told about this backend, on the doubles and on a real GPU alike.
import { CudaTensor } from "@rankwise/nccl";

/** With tensors on the host, which `nccl()` alone stages. */
export const HOST_PROFILE = {
  refuses: ({ op, tagged, anySource }) =>
    Boolean(tagged || anySource) || ["band", "bor", "bxor"].includes(op),
  departures: ["halfAccumulation", "floatAvg", "nan"],
};

export const CUDA_PROFILE = {
  ...HOST_PROFILE,
  device: {
    upload: (data, dtype) => CudaTensor.from(data, { dtype }),
    download: (tensor) => tensor.download(),
    free: (tensor) => tensor.dispose(),
  },
};
