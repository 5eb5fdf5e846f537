// Finds the files that a package runs or loads by path, which a bundler leaves behind.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";

/**
 * `new URL(path, moduleUrl)`, where `moduleUrl` is the `import.meta.url` of a module of the package.
 * In a bundle that would name a file of the user's, so this throws instead, and names the fix.
 */
export function packageFile(packageName: string, moduleUrl: string, path: string): URL {
  // In a CommonJS bundle, `import.meta.url` is undefined.
  if (URL.canParse(moduleUrl) && packageNameAt(new URL(".", moduleUrl)) === packageName) {
    return new URL(path, moduleUrl);
  }
  const pattern = packageName.replace(/\/.*/, "/*");
  throw new Error(
    `${packageName} needs files of its own, so it cannot be bundled. Mark ${pattern} as external ` +
      `(in esbuild, "--external:${pattern}" or --packages=external), and install it where the bundle runs`,
  );
}

function packageNameAt(folder: URL): string | undefined {
  const manifest = new URL("package.json", folder);
  if (existsSync(manifest)) {
    return (createRequire(manifest)("./package.json") as { name?: string }).name;
  }
  const parent = new URL("..", folder);
  return parent.href === folder.href ? undefined : packageNameAt(parent);
}
