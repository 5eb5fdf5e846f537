// The wheel on PyTorch ranks alone: a test for each scenario in scenarios/*.py.
import { spawn } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { installed, path } from "./job.js";

const { python, env } = installed;

describe.each(readdirSync(path("scenarios")).filter((name) => name.endsWith(".py")))(
  "%s",
  (file) => {
    let runner, answers;
    beforeAll(() => {
      runner = spawn(python, [path("ranks.py"), file.replace(".py", "")], {
        env: { ...process.env, ...env, OMP_NUM_THREADS: "1" },
        stdio: ["pipe", "pipe", "ignore"],
      });
      answers = createInterface(runner.stdout)[Symbol.asyncIterator]();
    });
    afterAll(() => void runner.stdin.end());

    const source = readFileSync(path(`scenarios/${file}`), "utf8");
    const names = Array.from(source.matchAll(/^@scenario[^]*?^def (\w+)/gm), ([, name]) => name);
    test.each(names)("%s", async (name) => {
      runner.stdin.write(`${name}\n`);
      const { value = '["ranks.py has ended"]' } = await answers.next();
      expect(JSON.parse(value).join("\n")).toBe("");
    });
  },
);
