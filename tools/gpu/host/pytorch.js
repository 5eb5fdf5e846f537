// Finds out what this host's PyTorch can do, and runs its side of the timing.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const execute = promisify(execFile);
const RANK = fileURLToPath(new URL("timing_rank.py", import.meta.url));

const DESCRIBE = `
import sys, torch
name = f"PyTorch {torch.__version__} with {sys.argv[1]}"
if sys.argv[1] == "nccl":
    assert torch.cuda.is_available(), f"PyTorch {torch.__version__} cannot use a GPU"
    name += " " + ".".join(map(str, torch.cuda.nccl.version()))
print(name)`;

/** Gives `{ name }`, or `{ reason }` if it cannot be timed. */
export async function describePyTorch({ python, backend }) {
  try {
    return { name: (await execute(python, ["-c", DESCRIBE, backend])).stdout.trim() };
  } catch (error) {
    return { reason: (error.stderr || error.message).trim().split("\n").at(-1) };
  }
}

/** Gives each rank's samples. */
export async function timePyTorch({ python, backend }, { size, env, timeoutMs }, plan) {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-gpu-"));
  const stop = new AbortController();
  const runRank = async (_, rank) => {
    const { stdout } = await execute(python, [RANK, backend, JSON.stringify(plan)], {
      env: {
        ...process.env,
        RANK: `${rank}`,
        LOCAL_RANK: `${rank}`,
        WORLD_SIZE: `${size}`,
        TIMING_INIT_METHOD: `file://${join(folder, "store")}`,
        GLOO_SOCKET_IFNAME: "lo",
        ...env(rank),
      },
      timeout: timeoutMs,
      signal: stop.signal,
      // With NCCL_DEBUG, NCCL writes there too.
      maxBuffer: Infinity,
    });
    return JSON.parse(/^samples: (.*)$/m.exec(stdout)[1]);
  };
  try {
    return await Promise.all(Array.from({ length: size }, runRank));
  } finally {
    stop.abort();
    rmSync(folder, { recursive: true, force: true });
  }
}
