// Which of a package's addons is loaded, and what is said when none loads.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { addonLoader } from "@rankwise/store/runtime";
import { folderWith } from "rankwise-test-utils/folder";
import { expect, test } from "vitest";

test("takes the prebuilt addon that loads, or gives each one's error", () => {
  const [glibc, musl] = ["", "-musl"].map(
    (suffix) => `prebuilds/${process.platform}-${process.arch}${suffix}/flock.node`,
  );
  const root = folderWith({ [glibc]: "for another C library", [musl]: "and so is this" });
  const load = addonLoader(pathToFileURL(`${root}/`), "flock", (problem) => new Error(problem));
  expect(load).toThrow(new RegExp(`${glibc}.*${musl}.*npm run build:native`));
  copyFileSync(new URL("../build/Release/flock.node", import.meta.url), join(root, musl));
  expect(load()).toHaveProperty("tryLock");
});
