// Whole, tagged lines on the console, and log files.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { LineTagger } from "../lib/output/line-tagger.js";
import {
  BIN,
  eventually,
  IDLE,
  launch,
  Program,
  run,
  runCommand,
  script,
  tempDir,
} from "./harness.js";

test.each([
  ["a line in pieces", ["a", "b\nc", "\n\n"], ["", "> ab\n", "> c\n> \n", ""]],
  ["a last line with no end", ["a"], ["", "> a\n"]],
  ["JSON objects", ['{"a":', "1}\n{oops}\n[1]\n"], ["", '{"a":1}\n> {oops}\n> [1]\n', ""]],
  ["CRLF", ["a\r\n"], ["> a\r\n", ""]],
  ["a leading return", ["\r1%", "\r2%\r3%", "!\n"], ["> 1%", "> 3%", "> 3%!\n", ""]],
  ["a trailing return", ["1%\r", "2%\r", "ok\n"], ["> 1%", "> 2%", "> 2%\r> ok\n", ""]],
  ["an erasing escape", ["\r\x1b[2K1%"], ["\x1b[2K> 1%", "\x1b[2K> 1%\n"]],
])("the tagger handles %s", (_, chunks, expected) => {
  const tagger = new LineTagger("> ", true);
  expect([...chunks.map((chunk) => tagger.push(chunk)), tagger.end()]).toEqual(expected);
});

test("a long line after a return is passed on once", () => {
  const tagger = new LineTagger("> ", true);
  const chunks = ["\r", ...Array(64).fill("x".repeat(2 ** 16)), "\n"];
  expect(chunks.map((chunk) => tagger.push(chunk)).join("")).toHaveLength(2 ** 22 + 3);
});

const LINES = 20_000;
const PRINT = `for (let line = 0; line < ${LINES}; line++) console.log("line", line, "x".repeat(50));`;

test.each([
  ["exits", () => runCommand("", script(`${PRINT} process.exit();`))],
  [
    "throws",
    () => runCommand(`--tee 3 --log-dir ${tempDir()}`, script(`${PRINT} throw new Error();`)),
  ],
  [
    "is behind a shell",
    () =>
      runCommand(
        "",
        "sh",
        "-c",
        '"$@"; true',
        "sh",
        process.execPath,
        script(`${PRINT} process.exit();`),
      ),
  ],
  ...[false, true].map((threads) => [
    `is a rank of spawn() with threads: ${threads}`,
    () => {
      const work = JSON.stringify(script(`export default () => { ${PRINT} throw new Error(); };`));
      const launcher = JSON.stringify(new URL("../dist/index.js", import.meta.url));
      return [
        process.execPath,
        script(
          `await (await import(${launcher})).spawn(${work}, { nprocs: 1, threads: ${threads} });`,
        ),
      ];
    },
  ]),
])("a slow reader gets every line of a worker that %s", async (_, command) => {
  const job = new Program(command());
  const { stdout } = job.child;
  stdout.on("data", () => setTimeout(() => stdout.resume(), 10) && stdout.pause());
  expect((await job.result()).stdout.match(/^\[rank 0\] line \d+ x+$/gm)).toHaveLength(LINES);
});

test("a prompt is shown while the worker waits for the answer", async () => {
  const job = new Program(
    runCommand("", "sh", "-c", 'printf "Go on? "; read answer; echo "$answer"'),
  );
  await eventually(() => expect(job.stdout).toBe("[rank 0] Go on? "));
  job.child.stdin.end("yes\n");
  expect((await job.result()).stdout).toBe("[rank 0] Go on? yes\n");
});

test.runIf(process.platform === "linux").each([
  ["run sh -c 'echo text; sleep 300' > /dev/full", "stdout"],
  ["run sh -c 'echo text >&2' 2> /dev/full", "stderr"],
  ["--help > /dev/full", "stdout"],
])("`%s` fails, and names the cause on the other stream", async (line, stream) => {
  const result = await new Program([
    "sh",
    "-c",
    `"$@" ${line}`,
    "sh",
    process.execPath,
    BIN,
  ]).result();
  expect(result.status).toBe(1);
  expect(result.stdout + result.stderr).toContain(`could not write to its ${stream}: ENOSPC`);
});

test("a log that cannot be written is named, and the console takes over", async () => {
  const command = runCommand(`-r 1 --log-dir ${tempDir()}`, "seq", "5000");
  const { stdout, report } = await new Program([
    "sh",
    "-c",
    'ulimit -f 1; exec "$@"',
    "sh",
    ...command,
  ]).result();
  expect(report).toMatch(/cannot write .*stdout.log: EFBIG/);
  expect(stdout).toMatch(/\[rank 0\] 5000\n$/);
});

test("long lines stay whole when both streams share a pipe that is read late", async () => {
  const worker = script(`
    for (let line = 0; line < 20; line++) {
      const stream = line % 2 ? process.stdout : process.stderr;
      const bytes = Buffer.from(("é" + rank).repeat(30_000) + "\\n");
      stream.write(bytes.subarray(0, 1));
      await new Promise((resolve) => setImmediate(resolve));
      stream.write(bytes.subarray(1));
    }`);
  const job = new Program([
    "sh",
    "-c",
    '"$@" 2>&1',
    "sh",
    ...runCommand("--nproc-per-node 3", worker),
  ]);
  job.child.stdout.pause();
  await sleep(500);
  job.child.stdout.resume();
  const lines = (await job.result()).stdout.trimEnd().split("\n");
  const count = (rank) =>
    lines.filter((line) => line === `[rank ${rank}] ${`é${rank}`.repeat(30_000)}`).length;
  expect([lines.length, count(0), count(1), count(2)]).toEqual([60, 20, 20, 20]);
});

test("JSON lines lose their tag on stdout only, and keep it under --tee", async () => {
  const worker = script(`console.log('{"step":1}'); console.error('{"step":2}');`);
  expect(await run("", worker)).toMatchObject({
    stdout: '{"step":1}\n',
    stderr: '[rank 0] {"step":2}\n',
  });
  const { stdout } = await run(`--tee 1 --log-dir ${tempDir()}`, worker);
  expect(stdout).toBe('[rank 0] {"step":1}\n');
});

test("a progress display shows at once, and another rank's line does not land in it", async () => {
  const worker = script(`
    process.on("SIGUSR2", () => { console.log(rank ? "news" : "\\r100%"); process.exit(); });
    if (rank) console.error("ready"); else process.stdout.write("\\r50%");
    ${IDLE}`);
  const job = launch("--nproc-per-node 2", worker);
  await job.said("ready");
  await eventually(() => expect(job.stdout).toBe("[rank 0] 50%"));
  job.child.kill("SIGUSR2");
  const lines = (await job.result()).stdout.split("\n").map((line) => line.split("\r").at(-1));
  expect(lines).toEqual(expect.arrayContaining(["[rank 0] 100%", "[rank 1] news"]));
});

test.each([
  ["", ["out0", "out1", "err0", "err1"], ["out0", "out1", "err0", "err1"]],
  ["--redirects 3", [], ["out0", "out1", "err0", "err1"]],
  ["-r 0:1,1:3 -t 1:2", ["err0", "err1"], ["out0", "out1", "err1"]],
  ["--tee 1 --local-ranks-filter 1", ["out1", "err1"], ["out0", "out1"]],
])("--log-dir with '%s' shows %j and keeps %j", async (flags, shown, kept) => {
  const dir = tempDir();
  const command = ["sh", "-c", "echo out$RANK; echo err$RANK > /dev/stderr"];
  const job = new Program(runCommand(`--nproc-per-node 2 --log-dir ${dir} ${flags}`, ...command));
  const { stdout, stderr } = await job.result();
  expect(new Set((stdout + stderr).match(/(?<=\] )(out|err)\d/g))).toEqual(new Set(shown));

  const attempt = join(dir, readdirSync(dir)[0], "attempt_0");
  const logs = readdirSync(attempt, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".log"))
    .map((path) => [path, readFileSync(join(attempt, path), "utf8")]);
  const expected = kept.map((text) => [`${text[3]}/std${text.slice(0, 3)}.log`, `${text}\n`]);
  expect(Object.fromEntries(logs)).toEqual(Object.fromEntries(expected));
});

test("a log folder that cannot be made is named", async () => {
  const report = expect.stringContaining("cannot make a folder in /proc/absent/logs");
  expect(await run("--log-dir /proc/absent/logs", script(""))).toMatchObject({ status: 1, report });
});

test("the job ends when nobody reads its output any more", async () => {
  const job = launch("", script(`setInterval(() => console.log("{}"), 5);`));
  await job.recorded(1);
  job.child.stdout.destroy();
  expect(await job.exited).toBe(129);
});
