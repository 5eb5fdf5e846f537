// `rankwise doctor` with the real engine, on hosts whose kernel files are made up in a mount namespace.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { folderWith } from "rankwise-test-utils/folder";
import { ucxEnvironment } from "rankwise-test-utils/ucx";
import { expect, test } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const DOCTOR = [process.execPath, path("../../launcher/bin/rankwise.js"), "doctor"];

/** `folder` holds just these files, for the doctor alone. */
async function doctorWith(folder, files, prefix = []) {
  const mount = ["sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "sh"];
  const command = ["--mount", ...mount, folderWith(files), folder, ...prefix, ...DOCTOR];
  const options = { cwd: path(".."), env: { ...process.env, ...ucxEnvironment("lo") } };
  return (await promisify(execFile)("unshare", command, options)).stdout;
}

test.for([
  [{ "cpu.max": "150000 100000\n" }, /cores, under a CPU quota of 1.5$/m],
  [{ "cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n" }, /quota of 0.5$/m],
  [
    {
      "cpu.max": "max 100000\n",
      "cpu/cpu.cfs_quota_us": "-1\n",
      "cpu/cpu.cfs_period_us": "100000\n",
    },
    /^CPU .* cores$/m,
  ],
])("the cgroup files %j", async ([files, line]) => {
  expect(await doctorWith("/sys/fs/cgroup", files)).toMatch(line);
});

test.for([
  [0, "-", "single-copy"],
  [1, "-", "no single-copy"],
  [1, "+", "single-copy"],
  [3, "+", "no single-copy"],
])(
  "Yama's scope %i, with %sCAP_SYS_PTRACE, allows %s transfers",
  async ([scope, sign, finding]) => {
    const files = { "yama/ptrace_scope": `${scope}\n` };
    const prefix =
      sign === "-" ? ["setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"] : [];
    expect(await doctorWith("/proc/sys/kernel", files, prefix)).toContain(
      `available, ${finding} transfers`,
    );
  },
);

const port = (device, state) => ({
  [`infiniband/${device}/ports/1/state`]: `${state}\n`,
  [`infiniband/${device}/ports/1/link_layer`]: "InfiniBand\n",
  [`infiniband/${device}/ports/1/rate`]: "200 Gb/sec (4X HDR)\n",
});

test("RDMA devices are listed, and UCX is suggested if one is active", async () => {
  const report = await doctorWith("/sys/class", {
    ...port("mlx5_0", "4: ACTIVE"),
    ...port("mlx5_1", "1: DOWN"),
  });
  expect(report).toMatch(
    /^RDMA devices +mlx5_0:1: InfiniBand, active, 200 Gb\/sec \(4X HDR\)\n +mlx5_1:1: InfiniBand, down\n +To .* install UCX .* set RANKWISE_TRANSPORT=ucx$/m,
  );
  expect(await doctorWith("/sys/class", port("mlx5_1", "1: DOWN"))).not.toContain(
    "RANKWISE_TRANSPORT",
  );
});
