// Joins a package's modules, which tsc has written to lib/, into a few files in dist/. Every rank loads
// these as it starts, and Node takes longer to load a module than to run a small one.
import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const exported = Object.values(exports).map(
  (entry) => /^\.\/dist\/(.*)\.js$/.exec(entry.default)[1],
);

/** `--configPrograms` lists the modules that are run by their paths, and are not exported. */
export default ({ configPrograms }) => ({
  input: Object.fromEntries(
    [...exported, ...(configPrograms?.split(",") ?? [])].map((name) => [name, `lib/${name}.js`]),
  ),
  external: (id) => !id.startsWith(".") && !isAbsolute(id),
  output: {
    dir: "dist",
    chunkFileNames: "chunks/[name].js",
    manualChunks: { main: ["lib/index.js"] },
    hoistTransitiveImports: false,
    minifyInternalExports: false,
  },
  logLevel: "warn",
});
