// Writes the JavaScript in dist/ as a few files. Every rank imports this package as it starts, and
// Node takes longer to load a module than to run a small one.
import { build } from "esbuild";

const common = { platform: "node", target: "node20", logLevel: "warning" };
const bundled = { ...common, bundle: true, packages: "external", keepNames: true };

await Promise.all([
  build({
    ...bundled,
    entryPoints: ["src/index.ts", "src/redis/index.ts", "src/runtime/index.ts"],
    outdir: "dist",
    format: "esm",
    splitting: true,
    // The clock stays a module of its own, beside those that import it, for the simulation to replace.
    external: ["./running-time.js"],
    chunkNames: "runtime/[name]-[hash]",
  }),
  build({ ...common, entryPoints: ["src/runtime/running-time.ts"], outdir: "dist/runtime" }),
  // As CommonJS, the server's thread starts without Node's loader of ES modules.
  build({ ...bundled, entryPoints: ["src/tcp/server.ts"], outfile: "dist/server.cjs" }),
]);
