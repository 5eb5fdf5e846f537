// The manual's links lead somewhere, and its list of variables is that of the source.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { anchors, localLinks } from "../markdown.js";
import { PAGES, repository } from "./manual.js";

function leadsSomewhere(from, link) {
  const [file, anchor] = link.split("#");
  const target = file ? posix.join(posix.dirname(from), file) : from;
  if (anchor && target in PAGES) return anchors(PAGES[target]).includes(anchor);
  return existsSync(join(repository.root, target));
}

test("every link leads to a file, and to a heading if it names one", () => {
  const links = Object.entries(PAGES).flatMap(([path, text]) =>
    localLinks(text).map((link) => [path, link]),
  );
  expect(links.length).toBeGreaterThan(0);
  expect(links.filter(([path, link]) => !leadsSomewhere(path, link))).toEqual([]);
});

test("configuration.md names every RANKWISE_ variable, and no other", () => {
  const namesIn = (text, pattern) =>
    [...new Set(text.match(pattern))].toSorted((a, b) => a.localeCompare(b));
  const source = repository
    .matching(/^packages\/[^/]+\/(src|native)\//)
    .map((path) => repository.read(path));
  // In C++, a name that is not in quotes is a macro.
  expect(namesIn(PAGES["docs/configuration.md"], /RANKWISE_[A-Z_]+/g)).toEqual(
    namesIn(source.join("\n"), /(?<="|env\.)RANKWISE_[A-Z_]+|RANKWISE_[A-Z_]+(?=.*process\.env)/g),
  );
});
