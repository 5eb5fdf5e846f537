// All of the manual's code is type-checked, and what is a whole program for one host is run.
import { execFile } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../checks/repository.js";
import { Snippets } from "../snippets.js";
import { PAGES } from "./manual.js";

const NEEDS_ONLY_THIS_HOST =
  /await (initProcessGroup\({ backend: glooTcp\(\) }\)|TcpStore\.listen\(\))/;

const snippets = new Snippets(PAGES);
afterAll(() => rmSync(snippets.folder, { recursive: true }));

test("the code agrees with the packages' types", () => {
  expect(snippets.typeErrors()).toEqual([]);
});

test("a wrong method, option or import would be found", () => {
  const page = (code) => `\`\`\`js\n${code}\n\`\`\`\n`;
  const wrong = new Snippets({
    fine: page("await group.allReduce(anything);"),
    method: page("await group.allReduse(x);"),
    option: page("glooTcp({ shared: false });"),
    import: page('import { TCPStore } from "@rankwise/store";'),
  });
  onTestFinished(() => rmSync(wrong.folder, { recursive: true }));
  const places = wrong.typeErrors().map((error) => /(\w+)_2\.ts\(2,/.exec(error)[1]);
  expect(new Set(places)).toEqual(new Set(["method", "option", "import"]));
});

const runnable = snippets.wholePrograms().filter(({ code }) => NEEDS_ONLY_THIS_HOST.test(code));
const distinct = [...new Map(runnable.map((snippet) => [snippet.code, snippet])).values()];

test("there are programs to run", () => expect(distinct.length).toBeGreaterThan(2));

test.each(distinct)("$place runs on two ranks", async ({ code }) => {
  writeFileSync(join(snippets.folder, "main.js"), code);
  const launcher = join(ROOT, "packages/launcher/bin/rankwise.js");
  const command = [launcher, "run", "--nproc-per-node", "2", "main.js"];
  const options = { cwd: snippets.folder, timeout: 100_000 };
  await expect(promisify(execFile)(process.execPath, command, options)).resolves.toBeDefined();
});
