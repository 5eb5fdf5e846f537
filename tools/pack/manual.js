// Gives a staged package the pages of the manual that its README leads to, so that its links work.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { ROOT } from "../checks/repository.js";
import { localLinks } from "../docs/markdown.js";

const LINK = /(!?)\[([^\]]*)\]\(([^)\s]+)\)/g;

/**
 * A link to a file that is not shipped, such as an example, becomes text that says where it is.
 * @type {(name: string, target: string) => void}
 */
export function addManual(name, target) {
  const readme = `packages/${name}/README.md`;
  /** @type {(path: string) => string} */
  const placeOf = (path) => (path === readme ? "README.md" : path);
  // The loop also visits the files that it adds.
  const shipped = new Set([readme]);

  /** @type {(path: string) => string} */
  function relinked(path) {
    const page = readFileSync(join(ROOT, path), "utf8");
    const local = localLinks(page).filter((link) => !link.startsWith("#"));
    return page.replaceAll(LINK, (whole, mark, label, /** @type {string} */ link) => {
      if (!local.includes(link)) return whole;
      const [file = "", anchor = ""] = link.split(/(?=#)/);
      const to = posix.join(posix.dirname(path), file);
      if (to !== readme && !to.startsWith("docs/")) return `${label} (\`${to}\` in the repository)`;
      shipped.add(to);
      return `${mark}[${label}](${posix.relative(posix.dirname(placeOf(path)), placeOf(to))}${anchor})`;
    });
  }

  for (const path of shipped) {
    const copy = join(target, placeOf(path));
    mkdirSync(dirname(copy), { recursive: true });
    if (path.endsWith(".md")) writeFileSync(copy, relinked(path));
    else cpSync(join(ROOT, path), copy);
  }
}
