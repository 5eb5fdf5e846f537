// Finds the files that a package runs or loads by path, which a bundler leaves behind.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";

/**
 * The file at `path` from a package's root. `moduleUrl` is the `import.meta.url` of one of its modules.
 * In a user's bundle that leads to another package, so this throws instead, and names the fix.
 */
export function packageFile(packageName: string, moduleUrl: string, path: string): URL {
  // In a CommonJS bundle, `import.meta.url` is undefined.
  const manifest = URL.canParse(moduleUrl) && nearestManifest(new URL(".", moduleUrl));
  if (manifest && nameIn(manifest) === packageName) return new URL(path, manifest);
  const pattern = packageName.replace(/\/.*/, "/*");
  throw new Error(
    `${packageName} needs files of its own, so it cannot be bundled. Mark ${pattern} as external ` +
      `(in esbuild, "--external:${pattern}" or --packages=external), and install it where the bundle runs`,
  );
}

const nameIn = (manifest: URL) =>
  (createRequire(manifest)("./package.json") as { name?: string }).name;

function nearestManifest(folder: URL): URL | undefined {
  const manifest = new URL("package.json", folder);
  if (existsSync(manifest)) return manifest;
  const parent = new URL("..", folder);
  return parent.href === folder.href ? undefined : nearestManifest(parent);
}
