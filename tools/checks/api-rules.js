// What the API reports must not show: a class that is internal, or a callable without a doc comment.
import { posix } from "node:path";

const CLASS = /^(export )?(?:abstract )?class (\w+)/gm;

/** The declaration after API Extractor's mark, if it is a class, a function, a method or an accessor. */
const UNDOCUMENTED =
  /\(undocumented\)\n *((?:export )?(?:(?:abstract )?class |function |const \w+: [<(]).*|(?:(?:abstract|static|protected|get|set) )*(?:\w+|\[[\w.]+\])\??[<(].*)/g;

/**
 * Takes each report's text, by its path.
 * @type {(reports: Map<string, string>) => string[]}
 */
export function findApiFaults(reports) {
  const classes = [...reports].flatMap(([path, text]) =>
    Array.from(text.matchAll(CLASS), ([, exported, name]) => ({ path, name, exported })),
  );
  // A class that another entry point of the package exports is public.
  const leaks = classes.filter(
    ({ path, name }) =>
      !classes.some(
        (other) =>
          other.exported &&
          other.name === name &&
          posix.dirname(other.path) === posix.dirname(path),
      ),
  );
  return [
    ...leaks.map(({ path, name }) => `${path}: the internal class ${name} shows in a public type`),
    ...[...reports].flatMap(([path, text]) =>
      Array.from(text.matchAll(UNDOCUMENTED), ([, line]) => `${path}: no doc comment on ${line}`),
    ),
  ];
}
