// Preloaded into a rank, prints the bytes of each copy that it made between a tensor and the host.
import { CudaTensor } from "@rankwise/nccl";

const copies = { uploads: [], downloads: [] };

for (const method of ["upload", "download"]) {
  const copy = CudaTensor.prototype[method];
  CudaTensor.prototype[method] = function (...args) {
    copies[`${method}s`].push(this.byteLength);
    return copy.apply(this, args);
  };
}

// The launcher has no rank.
if (process.env.RANK) process.on("exit", () => console.error(`copies ${JSON.stringify(copies)}`));
