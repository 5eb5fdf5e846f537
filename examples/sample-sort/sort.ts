// Sample sort: the ranks agree on splitters from a regular sample of their keys, and then send each
// key to the rank whose range it is in.
import type { ProcessGroup } from "@rankwise/core";

/** More samples make the ranks' shares more even. With 8, none is much over 1.25 times the mean. */
const OVERSAMPLING = 8;

/** A key and where it is. Equal keys are ordered by place, so that ranks can share a run of them. */
interface Sample {
  key: number;
  rank: number;
  index: number;
}

const compare = (a: Sample, b: Sample): number =>
  a.key - b.key || a.rank - b.rank || a.index - b.index;

/** How many of this rank's sorted keys come before the splitter, by binary search. */
function countBefore(splitter: Sample, keys: Uint32Array, rank: number): number {
  let [low, high] = [0, keys.length];
  while (low < high) {
    const index = Math.floor((low + high) / 2);
    if (compare({ key: keys[index], rank, index }, splitter) < 0) low = index + 1;
    else high = index;
  }
  return low;
}

function concat(parts: Uint32Array[]): Uint32Array {
  const whole = new Uint32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** Sorts all ranks' keys. Each rank gets a slice of the result, and the offset at which it starts. */
export async function sampleSort(
  group: ProcessGroup,
  unsorted: Uint32Array,
): Promise<{ keys: Uint32Array; offset: number }> {
  const local = unsorted.toSorted();
  const total = Float64Array.of(local.length);
  await group.allReduce(total);
  if (total[0] === 0) return { keys: local, offset: 0 };

  // All ranks sample at one stride, so a rank with more keys has more say in the splitters.
  const stride = Math.ceil(total[0] / (OVERSAMPLING * group.size ** 2));
  const gathered = await group.allGatherVarying(local.filter((_, index) => index % stride === 0));
  const samples = gathered
    .flatMap((keys, rank) => Array.from(keys, (key, i) => ({ key, rank, index: i * stride })))
    .toSorted(compare);

  // Rank r gets the keys from splitter r up to the next. The last rank gets the rest.
  const starts = group.ranks.map((_, rank) => {
    const splitter = samples[Math.floor((rank * samples.length) / group.size)];
    return countBefore(splitter, local, group.rank);
  });
  const buckets = starts.map((start, rank) => local.subarray(start, starts[rank + 1]));
  const keys = concat(await group.allToAllVarying(buckets)).sort();

  const offset = Float64Array.of(keys.length);
  await group.scan(offset, { exclusive: true });
  return { keys, offset: offset[0] };
}
