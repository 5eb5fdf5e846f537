import { runRanks } from "@rankwise/core/testing";

/** Gives the function that `testBuffers` takes. The ranks run when it is first called. */
export function resultsOver(transport) {
  const options = { size: 2, args: transport, execArgv: ["--expose-gc"] };
  let ranks;
  return async (name) => {
    ranks ??= runRanks(new URL("ranks.js", import.meta.url), options);
    return (await ranks).map((results) => results[name]);
  };
}
