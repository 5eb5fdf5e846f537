// Bugs that a test plants in a copy of the real code, to show that the schedules find them.

export const PLANTED_BUGS = {
  "refusal-proves-death": {
    file: "/native/control/network.cc",
    original: /(bool Network::is_gone\(.*\) const \{)/,
    mutant: "$1 if (peer.refused_since != kNever) return true;",
    breaks: "noLiveRankIsCalledDead",
  },
  "half-is-a-quorum": {
    file: "/core/lib/shrink/agreement.js",
    original: /(2 \* ranksOf\(this\.#own\.view\)\.length) > /,
    mutant: "$1 >= ",
    breaks: "noTwoGroupsGoOn",
  },
};

export function plant({ file, original, mutant }, source) {
  if (!original.test(source)) throw new Error(`${file} no longer holds ${original}`);
  return source.replace(original, mutant);
}
