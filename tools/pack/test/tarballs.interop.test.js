// The six tarballs: what is in them, and that they work in an empty project.
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { outsideProgram } from "rankwise-test-utils/outside";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ROOT, workspaceProgram } from "../../checks/repository.js";
import { anchors, localLinks } from "../../docs/markdown.js";
import { ENTRY_POINTS, PACKAGES } from "../packages.js";
import { Folder, checkReadmeExample, pack, projectWith } from "./user.js";

const PREBUILT = `prebuilds/${process.platform}-${process.arch}`;
const tool = (name) => join(ROOT, "tools/node_modules/.bin", name);
const modulesOf = (project, scope = "") =>
  readdirSync(project.at("node_modules", scope)).filter((name) => !name.startsWith("."));

let tarball;
beforeAll(async () => {
  tarball = await pack();
});

describe.each(PACKAGES)("$name", ({ name, hasAddon }) => {
  test("passes publint and attw", async () => {
    await new Folder().run([tool("publint"), "--strict", tarball(name)]);
    await new Folder().run([
      tool("attw"),
      "--profile=esm-only",
      "--no-definitely-typed",
      tarball(name),
    ]);
  });

  test("holds its pages, and a stripped addon if it is native, but no tests", async () => {
    const folder = new Folder();
    const listing = await folder.run(["tar", "xvzf", tarball(name), "--strip-components=1"]);
    for (const page of ["README.md", "CHANGELOG.md", "LICENSE"]) expect(listing).toContain(page);
    expect(listing).not.toMatch(/^package\/(test|src|build)\//m);
    const addons = listing.match(new RegExp(`${PREBUILT}/.*\\.node$`, "gm")) ?? [];
    expect(addons).toHaveLength(hasAddon ? 1 : 0);
    for (const addon of addons) expect(await folder.run(["nm", addon])).toContain("no symbols");
  });

  test("has pages whose links all lead to its own files and headings", async () => {
    const folder = new Folder({});
    const listing = await folder.run(["tar", "xvzf", tarball(name)]);
    const read = (path) => readFileSync(folder.at(path), "utf8");
    expect(localLinks(read("package/README.md"))).not.toEqual([]);
    for (const page of listing.match(/.*\.md$/gm)) {
      for (const [file, anchor] of localLinks(read(page)).map((link) => link.split("#"))) {
        const target = file ? join(dirname(page), file) : page;
        expect(listing.split("\n"), page).toContain(target);
        if (anchor) expect(anchors(read(target)), page).toContain(anchor);
      }
    }
  });
});

test("four of them run the README's example, with nothing of tfjs or CUDA", async () => {
  const project = await projectWith(["store", "core", "gloo-tcp", "launcher"].map(tarball));
  expect(modulesOf(project)).toEqual([
    "@rankwise",
    "commander",
    "node-addon-api",
    "node-api-headers",
  ]);
  expect(modulesOf(project, "@rankwise")).toEqual(["core", "gloo-tcp", "launcher", "store"]);
  await checkReadmeExample(project);
});

describe("all six", () => {
  let project;
  beforeAll(async () => {
    project = await projectWith(PACKAGES.map(({ name }) => tarball(name)));
  });

  const REPORT = `
    import { glooTcpInfo } from "@rankwise/gloo-tcp";
    import { ncclInfo } from "@rankwise/nccl";
    console.log(JSON.stringify([glooTcpInfo(), ncclInfo()]));`;

  test("have types that stand without the frameworks, bar those of the adapters", async () => {
    const plain = ENTRY_POINTS.filter(({ name }) => !name.startsWith("autograd/"));
    project.write("all.ts", plain.map(({ name }) => `import "@rankwise/${name}";`).join("\n"));
    const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "esnext", ...types];
    expect(await project.run([workspaceProgram("tsc"), ...flags, "all.ts"])).toBe("");
  });

  test("work from CommonJS, by import() and on a later Node by require()", async () => {
    const name = '"@rankwise/gloo-tcp"';
    project.write(
      "import.cjs",
      `import(${name}).then((m) => console.log(m.glooTcpInfo().available))`,
    );
    project.write("require.cjs", `console.log(require(${name}).glooTcpInfo().available)`);
    expect(await project.run([process.execPath, "import.cjs"])).toBe("true\n");
    expect(await project.run([outsideProgram("node", "node24"), "require.cjs"])).toBe("true\n");
  });

  test("load their prebuilt addons, and say how to build one that does not load", async () => {
    const [glooTcp, nccl] = JSON.parse(await project.evaluate(REPORT));
    expect(glooTcp.available).toBe(true);
    expect(nccl.reason ?? "").not.toContain("addon");

    const folders = ["gloo-tcp", "nccl"].map((name) => project.at("node_modules/@rankwise", name));
    writeFileSync(join(folders[0], PREBUILT, "gloo_tcp.node"), "made for another C library");
    rmSync(join(folders[1], PREBUILT), { recursive: true });
    JSON.parse(await project.evaluate(REPORT)).forEach(({ available, reason }, index) => {
      expect(available).toBe(false);
      expect(reason).toContain(`could not load its addon on ${process.platform}-${process.arch}`);
      expect(reason).toContain(`"npm run build:native" in ${folders[index]}`);
    });
  });
});

test("the store works alone, and builds its addon only where no prebuilt one fits", async () => {
  const project = await projectWith([tarball("store")]);
  const store = project.at("node_modules/@rankwise/store");
  const useStores = () =>
    project.evaluate(`
      import { FileStore, TcpStore } from "@rankwise/store";
      for (const open of [() => TcpStore.listen({ host: "127.0.0.1", port: 0 }), () => FileStore.open("keys")]) {
        const store = await open();
        await store.set("key", "value");
        console.log(String(await store.get("key")));
        await store.close();
      }`);
  const install = (env) => project.run(["npm", "run", "install", "--prefix", store], env);

  await install();
  expect(existsSync(join(store, "build"))).toBe(false);
  expect(await useStores()).toBe("value\nvalue\n");

  writeFileSync(join(store, PREBUILT, "flock.node"), "made for another C library");
  expect(await install({ CXX: "false" })).toMatch(/could not build its addon. It needs CMake/);
  await expect(useStores()).rejects.toThrow(`"npm run build:native" in ${store}`);

  await install();
  expect(await useStores()).toBe("value\nvalue\n");
});

test("a release publishes what a registry lacks, each package after those that it needs", async () => {
  const lacking = ["store", "core", "gloo-tcp", "nccl"].map((name) => `@rankwise/${name}`);
  const published = [];
  const registry = createServer((request, response) => {
    const name = decodeURIComponent(request.url.slice(1));
    const { manifest } = PACKAGES.find((source) => source.manifest.name === name);
    const { version } = manifest;
    if (request.method === "PUT") {
      void json(request).then((body) => response.end("{}", () => published.push(body.name)));
    } else if (lacking.includes(name)) {
      response.writeHead(404).end("{}");
    } else {
      const dist = { tarball: `http://${request.headers.host}/a.tgz`, shasum: "0".repeat(40) };
      const versions = { [version]: { name, version, dist } };
      response.end(JSON.stringify({ name, "dist-tags": { latest: version }, versions }));
    }
  });
  await once(registry.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => registry.close());

  const address = `//127.0.0.1:${registry.address().port}/`;
  const settings = `@rankwise:registry=http:${address}\n${address}:_authToken=test\n`;
  const folder = new Folder({ npmrc: settings });
  const script = join(ROOT, "tools/pack/main.js");
  const env = {
    npm_config_registry: `http:${address}`,
    npm_config_userconfig: folder.at("npmrc"),
    npm_config_cache: folder.at("cache"),
    npm_config_cache_dir: folder.at("cache"),
  };
  await folder.run([process.execPath, script, "--publish", "--dry-run"], env);
  expect(published).toEqual([]);
  await folder.run([process.execPath, script, "--publish"], env);
  expect(published).toEqual(lacking);
});
