// `npm run test:verbs`: runs job.js over real verbs, on soft-RoCE in a QEMU guest. It needs Debian on x86-64.
import { fileURLToPath } from "node:url";
import { findOnPath } from "rankwise-test-utils/outside";
import { ucxEnvironment } from "rankwise-test-utils/ucx";
import { runInGuest } from "./guest.js";

if (!["qemu-system-x86_64", "busybox", "depmod", "cpio", "rdma"].every(findOnPath)) {
  console.error("First: apt-get install qemu-system-x86 busybox-static kmod cpio iproute2");
  process.exit(1);
}

// With no TCP among UCX's transports, data can only go through the device.
const variables = ucxEnvironment("rxe0:1", "rc_verbs,ud_verbs");
const job = fileURLToPath(new URL("job.js", import.meta.url));
const settings = Object.entries(variables).map((entry) => entry.join("="));
const passed = runInGuest([...settings, process.execPath, job]);
console.log(passed ? "Passed on soft-RoCE" : "FAILED on soft-RoCE");
process.exitCode = passed ? 0 : 1;
