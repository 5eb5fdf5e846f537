// A QEMU guest with Debian's kernel and a soft-RoCE device. It has no network card, and sees the host's
// files read-only.
import { execFileSync, spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { OUTSIDE_DIR } from "rankwise-test-utils/outside";
import { defined } from "../narrow.js";

const GUEST = join(OUTSIDE_DIR, "soft-roce");
const MODULES = [
  "virtio_pci",
  "9pnet_virtio",
  "9p",
  "dummy",
  "crc32_generic",
  "ib_uverbs",
  "rdma_rxe",
];
const TIMEOUT_MS = 15 * 60_000;

/** @type {(cwd: string, program: string, ...args: string[]) => string} */
const outputOf = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" });

/**
 * Unpacks Debian's kernel, without installing it, and keeps its image and the modules in loading order.
 * @type {() => void}
 */
function fetchKernel() {
  const stage = mkdtempSync(`${GUEST}-`);
  try {
    const depends = outputOf(stage, "apt-cache", "depends", "linux-image-amd64");
    const [image, release] = defined(/linux-image-(\d\S+)/.exec(depends));
    outputOf(stage, "apt-get", "-qq", "download", image);
    outputOf(stage, "dpkg-deb", "-x", defined(readdirSync(stage)[0]), ".");
    outputOf(stage, "depmod", "-b", stage, defined(release));
    const plan = outputOf(
      stage,
      "modprobe",
      "-d",
      stage,
      "-S",
      defined(release),
      "-aD",
      ...MODULES,
    );
    mkdirSync(join(stage, "kept/modules"), { recursive: true });
    for (const [index, path] of [...new Set(plan.match(/\/\S+\.ko/g))].entries()) {
      copyFileSync(path, join(stage, "kept/modules", `${100 + index}.ko`));
    }
    copyFileSync(join(stage, `boot/vmlinuz-${release}`), join(stage, "kept/vmlinuz"));
    renameSync(join(stage, "kept"), GUEST);
  } finally {
    rmSync(stage, { recursive: true });
  }
}

/**
 * Runs a command in a fresh guest, whose console is this process's stdout, and says whether it succeeded.
 * @type {(command: string[]) => boolean}
 */
export function runInGuest(command) {
  if (!existsSync(GUEST)) fetchKernel();
  const stage = mkdtempSync(`${GUEST}-`);
  try {
    copyFileSync(fileURLToPath(new URL("init.sh", import.meta.url)), join(stage, "init"));
    copyFileSync("/bin/busybox", join(stage, "busybox"));
    writeFileSync(join(stage, "command"), command.map((word) => `${word}\0`).join(""));
    outputOf(stage, "cp", "-r", join(GUEST, "modules"), ".");
    outputOf(stage, "sh", "-c", "find . ! -name initrd | cpio -o -H newc --quiet >initrd");
    const flags = {
      accel: "tcg",
      cpu: "max",
      m: "2G",
      nic: "none",
      display: "none",
      monitor: "none",
      kernel: join(GUEST, "vmlinuz"),
      initrd: "initrd",
      append: "console=ttyS0 quiet panic=-1 mitigations=off no_timer_check",
      virtfs: "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap",
    };
    const args = Object.entries(flags).flatMap(([flag, value]) => [`-${flag}`, value]);
    args.push("-serial", "stdio", "-serial", "file:status", "-no-reboot");
    const { error } = spawnSync("qemu-system-x86_64", args, {
      cwd: stage,
      stdio: ["ignore", "inherit", "inherit"],
      timeout: TIMEOUT_MS,
    });
    if (error) throw error;
    return readFileSync(join(stage, "status"), "utf8").trim() === "0";
  } finally {
    rmSync(stage, { recursive: true });
  }
}
