// Picks the program's own frames out of a stack trace.

const isFrame = (line: string): boolean => /^\s+at /.test(line);

/** Leaves out a frame that ends in `{`, after which `inspect` lists an error's fields. */
const isNodesOwn = (line: string): boolean => /^\s+at (.*\(|async )?node:.*[^{]$/.test(line);

const withoutNodesFrames = (text: string): string[] =>
  text.split("\n").filter((line) => !isNodesOwn(line));

export = {
  withoutNodesFrames: (text: string): string => withoutNodesFrames(text).join("\n"),
  programFrames: (text: string): string => withoutNodesFrames(text).filter(isFrame).join("\n"),
};
