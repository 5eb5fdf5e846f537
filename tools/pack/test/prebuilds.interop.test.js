// The released addons, in their tarballs, under the oldest glibc that they are for and under musl.
import { cpSync, mkdirSync, readdirSync } from "node:fs";
import { machine } from "node:os";
import { join } from "node:path";
import { glooTcpInfo } from "@rankwise/gloo-tcp";
import { outsidePrefix, outsideProgram } from "rankwise-test-utils/outside";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../../checks/repository.js";
import { gccForGlibc } from "../targets.js";
import { Folder, pack, projectWith } from "./user.js";

const LINUX = `linux-${process.arch}`;
const RIGHT = { kernel: glooTcpInfo().kernel, faults: [] };

let project;
beforeAll(async () => {
  const prebuilds = new Folder({});
  await prebuilds.run([process.execPath, join(ROOT, "tools/pack/prebuilds.js"), "--out", "."]);
  mkdirSync(prebuilds.at("store/darwin-arm64"));
  prebuilds.write("store/darwin-arm64/flock.node", "made on another machine");
  const tarball = await pack("--prebuilds", prebuilds.path);
  project = await projectWith(["store", "core", "gloo-tcp", "nccl"].map(tarball));
  cpSync(new URL("every-addon.js", import.meta.url), project.at("main.js"));
}, 900_000);

test("a package gets every platform's addon", () => {
  const platforms = readdirSync(project.at("node_modules/@rankwise/store/prebuilds"));
  expect(platforms).toEqual(["darwin-arm64", LINUX, `${LINUX}-musl`]);
});

/** Runs the install scripts of `packages`, which must find nothing to build, and then the program. */
async function reportOf(runtime, packages, env) {
  for (const name of packages) {
    const folder = project.at("node_modules/@rankwise", name);
    const script = [...runtime, join(folder, "build-addon.js"), "--if-needed"];
    expect(await project.run(script, { ...env, CXX: "false" })).toBe("");
    expect(readdirSync(folder)).not.toContain("build");
  }
  return JSON.parse(await project.run([...runtime, "main.js"], env));
}

test("Node runs them under glibc 2.28's own loader", async () => {
  const prefix = outsidePrefix("wheel");
  const sysroot = join(prefix, `${machine()}-conda-linux-gnu/sysroot/lib64`);
  // The second folder has Node's C++ library.
  const loader = [join(sysroot, "ld-2.28.so"), "--library-path", `${sysroot}:${prefix}/lib`];
  const node = [...loader, outsideProgram("node", "node22")];
  expect(await reportOf(node, ["store", "gloo-tcp", "nccl"])).toMatchObject({
    ...RIGHT,
    files: [
      "libc-2.28.so",
      `${LINUX}/flock.node`,
      `${LINUX}/gloo_tcp.node`,
      `${LINUX}/rankwise_nccl.node`,
    ],
  });
});

/** Bun for musl needs Alpine's libstdc++. The parts of GCC's archive that it uses link to musl too. */
async function cxxLibraryFor(bun) {
  const folder = new Folder({ "stub.c": "int __cxa_thread_atexit_impl() { return 0; }" });
  const symbols = (await folder.run(["nm", "-Du", bun])).match(/\b(_Z|__cxa_|__once)\w+/g);
  folder.write("exports.map", `{ global: ${symbols.join(";")}; local: *; };`);
  const link = ["-shared", "-nodefaultlibs", "-Wl,--gc-sections,--version-script=exports.map"];
  const inputs = ["-xc", "stub.c", "-l:libstdc++.a", "-lgcc_eh", "-lgcc"];
  const wanted = symbols.map((symbol) => `-u${symbol}`);
  await folder.run([gccForGlibc(), ...link, ...wanted, ...inputs, "-o", "libstdc++.so.6"]);
  return folder.path;
}

test("Bun runs them under musl, where nccl has none", async () => {
  const bun = outsideProgram("bun", "bun-musl");
  const env = { LD_LIBRARY_PATH: await cxxLibraryFor(bun), DO_NOT_TRACK: "1" };
  expect(await reportOf([bun, "--no-install"], ["store", "gloo-tcp"], env)).toMatchObject({
    ...RIGHT,
    nccl: expect.stringContaining("could not load its addon"),
    files: expect.arrayContaining(["libc.so", `${LINUX}-musl/gloo_tcp.node`]),
  });
});

test.each([
  ["a newer glibc", LINUX, "int gettid(); int f() { return gettid(); }", [], "needs GLIBC_2.30"],
  [
    "a newer C++ library",
    LINUX,
    "void _ZSt28__throw_bad_array_new_lengthv(); void f() { _ZSt28__throw_bad_array_new_lengthv(); }",
    ["-lstdc++"],
    "needs GLIBCXX_3.4.29",
  ],
  ["a function that nothing defines", LINUX, "void g(); void f() { g(); }", [], "needs g"],
  ["another library", LINUX, "", ["-Wl,--no-as-needed", "-latomic"], "needs libatomic.so.1"],
  ["a search path", LINUX, "", ["-Wl,--enable-new-dtags,-rpath,/opt"], "has RUNPATH"],
  ["an export", LINUX, "int f;", [], "exports f"],
  ["glibc, for musl", `${LINUX}-musl`, "", ["-Wl,--no-as-needed"], "needs libc.so.6"],
  [
    "an ifunc, for musl",
    `${LINUX}-musl`,
    'static void* pick() { return 0; } void f() __attribute__((ifunc("pick")));',
    [],
    "has IFUNC",
  ],
])("an addon with %s is not packed", async (_, platform, source, flags, problem) => {
  const folder = new Folder({ "addon.c": source });
  const place = folder.at("gloo-tcp", platform);
  mkdirSync(place, { recursive: true });
  await folder.run(["cc", "-shared", "-fPIC", "addon.c", ...flags, "-o", join(place, "a.node")]);
  await expect(pack("--prebuilds", folder.path)).rejects.toThrow(problem);
});
