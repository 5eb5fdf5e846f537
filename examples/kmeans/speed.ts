// Measures an awaited allReduce on this machine, small and large.
import type { ProcessGroup } from "@rankwise/core";

const LARGE_BYTES = 16 * 2 ** 20;

/** The median of a few batches, after one that warms up. */
async function secondsPerCall(
  group: ProcessGroup,
  x: Float32Array,
  calls: number,
): Promise<number> {
  const batches: number[] = [];
  for (let batch = 0; batch < 6; batch++) {
    await group.barrier();
    const start = performance.now();
    for (let call = 0; call < calls; call++) await group.allReduce(x, { op: "max" });
    batches.push((performance.now() - start) / 1000 / calls);
  }
  return batches.slice(1).toSorted((a, b) => a - b)[2];
}

export async function describeSpeed(group: ProcessGroup): Promise<string> {
  const small = await secondsPerCall(group, Float32Array.of(1, 2), 2000);
  const large = await secondsPerCall(group, new Float32Array(LARGE_BYTES / 4).fill(1), 2);
  const bandwidth = (LARGE_BYTES / large / 1e9).toFixed(1);
  return `8 bytes in ${(small * 1e6).toFixed(2)} µs, 16 MiB at ${bandwidth} GB/s`;
}
