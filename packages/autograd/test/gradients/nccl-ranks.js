// One rank of the float64 gradient suite with its tensors on a GPU, or on the doubles of one.
import { initProcessGroup } from "@rankwise/core";
import { CudaTensor, nccl } from "@rankwise/nccl";
import { float64Framework } from "./float64.js";
import { runGradientSuite } from "./suite.js";

export default async function suiteOverNccl() {
  const world = await initProcessGroup({ backend: nccl(), timeoutMs: 90_000 });
  const uploaded = [];
  const framework = float64Framework({
    upload(values) {
      uploaded.push(CudaTensor.from(values));
      return uploaded.at(-1);
    },
    download: (elements) => elements.download(),
  });
  const scope = (f) => {
    try {
      return f();
    } finally {
      for (const elements of uploaded.splice(0)) elements.dispose();
    }
  };
  const results = await runGradientSuite(world, { ...framework, scope });
  await world.close();
  return results;
}
