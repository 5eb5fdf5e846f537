// Module hooks, which change the packages' built code as it loads.
import { PLANTED_BUGS, plant } from "./planted-bugs.js";

/** The one module whose state must differ between processes. Each gets its own instance of it. */
const RUNNING_TIME = "/store/lib/runtime/running-time.js";

function perProcess(source) {
  const names = [...source.matchAll(/^export function (\w+)/gm)].map(([, name]) => name);
  return `
    function instantiate() { ${source.replaceAll(/^export /gm, "")}; return { ${names.join()} }; }
    function own() {
      const { modules } = globalThis[Symbol.for("current process")]();
      if (!modules.has(instantiate)) modules.set(instantiate, instantiate());
      return modules.get(instantiate);
    }
    ${names.map((name) => `export const ${name} = (...args) => own().${name}(...args);`).join("")}`;
}

/** The packages' modules one by one, and not as they are joined for users. */
export async function resolve(specifier, context, nextResolve) {
  const resolved = await nextResolve(specifier, context);
  return { ...resolved, url: resolved.url.replace(/(\/packages\/[^/]+)\/dist\//, "$1/lib/") };
}

export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  const bug = PLANTED_BUGS[process.env.SIMULATION_BUG];
  if (url.endsWith(RUNNING_TIME)) return { ...loaded, source: perProcess(String(loaded.source)) };
  if (bug && url.endsWith(bug.file))
    return { ...loaded, source: plant(bug, String(loaded.source)) };
  return loaded;
}
