// Installing the repository itself, by its git address.
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, workspaceProgram } from "../../checks/repository.js";
import { ENTRY_POINTS } from "../packages.js";
import { Folder, checkReadmeExample, snapshot } from "./user.js";

test("it gives the command and every import, with types", { timeout: 600_000 }, async () => {
  const repository = await snapshot();
  const project = new Folder();
  // The checkout has just compiled the same sources.
  const sharedBuild = {
    TURBO_CACHE_DIR: process.env.TURBO_CACHE_DIR ?? join(ROOT, ".turbo/cache"),
  };
  await project.run(["npm", "install", `git+file://${repository.path}`], sharedBuild);
  await checkReadmeExample(project, "rankwise/");

  const doctor = await project.run([project.at("node_modules/.bin/rankwise"), "doctor"]);
  expect(doctor).toMatch(/^gloo-tcp addon +available/m);

  // The adapters need their frameworks, which are the user's to install.
  for (const { name } of ENTRY_POINTS.filter((entry) => !entry.name.startsWith("autograd/"))) {
    const names = await project.evaluate(
      `console.log(Object.keys(await import("rankwise/${name}")).length)`,
    );
    expect(Number(names), name).toBeGreaterThan(0);
  }
  await expect(project.evaluate('import "rankwise/autograd/tfjs"')).rejects.toThrow(
    "@tensorflow/tfjs-core",
  );

  project.write("wrong.ts", 'import { tensor } from "rankwise/core";\ntensor("text");');
  const flags = ["--noEmit", "--skipLibCheck", "--module", "nodenext", "wrong.ts"];
  await expect(project.run([workspaceProgram("tsc"), ...flags])).rejects.toThrow(/wrong.ts\(2,/);
});
