// Preloaded into a job, so that the benchmark knows which processes it may kill.
import { isMainThread } from "node:worker_threads";

if (process.env.RANK && isMainThread) console.log(`pid ${process.pid}`);
