// Reads the parts of a Markdown page that can go stale: its code, its links and its headings.

/** @typedef {{ language: string, code: string, line: number }} CodeBlock */

const FENCED = /^( *)```(\w*)\n([^]*?)^\1```$/gm;

/**
 * The JavaScript and TypeScript blocks, each with the line that its code starts on.
 * @type {(page: string) => CodeBlock[]}
 */
export const codeBlocks = (page) =>
  [...page.matchAll(FENCED)]
    .map(({ 2: language = "", 3: code = "", index }) => {
      return { language, code, line: page.slice(0, index).split("\n").length + 1 };
    })
    .filter(({ language }) => language === "js" || language === "ts");

/** @type {(page: string) => string} */
const prose = (page) => page.replaceAll(FENCED, "");

/**
 * The targets of the links that stay within the repository.
 * @type {(page: string) => string[]}
 */
export const localLinks = (page) =>
  [
    ...prose(page)
      .replaceAll(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!\w+:)([^)\s]+)\)/g),
  ].map(([, target = ""]) => target);

/**
 * What GitHub makes of each heading.
 * @type {(page: string) => string[]}
 */
export const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)$/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
