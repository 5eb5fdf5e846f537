// The ranks' checks of data, tensor and pipeline parallelism, on tfjs-node's native backend.
import { tfjsNodeEnv } from "rankwise-test-utils/tfjs-node";
import { declareSuites } from "./backends.js";

await declareSuites("tensorflow", { env: { ...tfjsNodeEnv(), TF_NUM_INTRAOP_THREADS: "1" } });
