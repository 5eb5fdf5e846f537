// `rankwise doctor`: what this machine and this project offer to a job.
import { lookup } from "node:dns/promises";
import { mkdtemp, rm, statfs } from "node:fs/promises";
import * as os from "node:os";
import { join } from "node:path";
import { FileStore } from "@rankwise/store";
import { messageOf } from "../errors.js";
import { userToken } from "../job/config.js";
import { consoleStream, toLatin1 } from "../output/console.js";
import { probeGlooTcp, probeNccl, type Availability, type Probe } from "./backends.js";
import { describeRdma, describeUcx } from "./rdma.js";

type Row = readonly [topic: string, finding: string];

const gibibytes = (bytes: number) => `${(bytes / 2 ** 30).toFixed(2)} GiB`;

const describe = (probe: Probe<Availability>) =>
  !probe ? "not installed" : probe.available ? "available" : `unavailable: ${probe.reason}`;

/** Prints the report, and gives the exit status: 1 if the CPU backend is installed but broken. */
export async function doctor(version: string): Promise<number> {
  const [glooTcp, nccl] = await Promise.all([probeGlooTcp(), probeNccl()]);
  const engine = glooTcp?.available ? glooTcp : undefined;
  const needsEngine = "unknown without gloo-tcp";
  const singleCopy = engine?.singleCopy ? "single-copy transfers" : "no single-copy transfers";
  const quota = engine?.cpuQuota ? `, under a CPU quota of ${engine.cpuQuota}` : "";
  const rows: Row[] = [
    [
      "Launcher",
      `${version}, Node ${process.versions.node}, ${os.type()} ${os.release()} ${os.arch()}`,
    ],
    [
      "CPU",
      `${os.cpus()[0]?.model ?? "unknown model"}, ${os.availableParallelism()} cores${quota}`,
    ],
    ["Memory", gibibytes(os.totalmem())],
    ["FileStore addon", describe(await probeFileStore())],
    ["gloo-tcp addon", describe(glooTcp)],
    [
      "CPU features",
      engine ? `${engine.cpuFeatures.join(" ")} (kernel: ${engine.kernel})` : needsEngine,
    ],
    ["Shared memory", engine ? `${describe(engine.sharedMemory)}, ${singleCopy}` : needsEngine],
    [
      "/dev/shm",
      await statfs("/dev/shm").then((fs) => `${gibibytes(fs.bavail * fs.bsize)} free`, messageOf),
    ],
    ["UCX", engine?.ucx ? describeUcx(engine.ucx) : needsEngine],
    ["RDMA devices", describeRdma(engine?.ucx)],
    ["NCCL", nccl?.available ? `version ${nccl.version}, ${nccl.devices} GPUs` : describe(nccl)],
    ["Host name", await describeHostName()],
    ["Interfaces", describeInterfaces()],
    [
      "RANKWISE_TOKEN",
      userToken() ? "set" : "not set: a job on several hosts is open to its network",
    ],
  ];
  const width = Math.max(...rows.map(([topic]) => topic.length)) + 2;
  for (const [topic, finding] of rows) {
    const text = topic.padEnd(width) + finding.replaceAll("\n", `\n${" ".repeat(width)}`);
    consoleStream("stdout").write(doctor, toLatin1(`${text}\n`));
  }
  return glooTcp && !glooTcp.available ? 1 : 0;
}

async function probeFileStore(): Promise<Availability> {
  try {
    const dir = await mkdtemp(join(os.tmpdir(), "rankwise-"));
    await FileStore.open(join(dir, "store"))
      .then((store) => store.close())
      .finally(() => rm(dir, { recursive: true }));
    return { available: true };
  } catch (error) {
    return { available: false, reason: messageOf(error) };
  }
}

async function describeHostName(): Promise<string> {
  const name = os.hostname();
  return lookup(name).then(
    ({ address }) => `${name}, which resolves to ${address}`,
    () => `${name}, which does not resolve`,
  );
}

function describeInterfaces(): string {
  return Object.entries(os.networkInterfaces())
    .map(([name, entries = []]) => `${name}: ${entries.map(({ cidr }) => cidr).join(", ")}`)
    .join("\n");
}
