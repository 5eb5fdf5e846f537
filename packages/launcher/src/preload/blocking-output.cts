// Node queues what a full pipe does not take, and drops the queue at `process.exit()` or an uncaught
// error. So Node's writes to the launcher are made to block, as they do on a file or a terminal.

type Piped = { _handle?: { setBlocking?: (isBlocking: boolean) => void } };

function makeOutputBlocking(): void {
  for (const stream of [process.stdout, process.stderr] as Piped[])
    stream._handle?.setBlocking?.(true);
}

/**
 * An option that does the same in any Node process whose output goes to one of these pipes. It names
 * no file, since it may be inherited into a container.
 */
function optionFor(inodes: readonly bigint[]): string {
  const source =
    "import{fstatSync}from'node:fs';for(const[fd,name]of[[1,'stdout'],[2,'stderr']])" +
    `if([${inodes.join()}].includes(Number(fstatSync(fd,{bigint:true}).ino))&&process[name]._handle)` +
    "process[name]._handle.setBlocking(true)";
  return `--import=data:text/javascript,${source}`;
}

export = { makeOutputBlocking, optionFor };
