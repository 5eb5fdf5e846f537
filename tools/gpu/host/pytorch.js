// Finds out what this host's PyTorch can do, and runs its side of the timing.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { defined } from "../../narrow.js";
import { envOf } from "./layouts.js";

/** @import { ExecFileException } from "node:child_process" */
/** @import { Layout } from "./layouts.js" */
/** @import { Row, Samples } from "./timing.js" */
/** @typedef {{ python: string, backend: string }} PyTorch */

const execute = promisify(execFile);
const RANK = fileURLToPath(new URL("timing_rank.py", import.meta.url));

const DESCRIBE = `
import sys, torch
name = f"PyTorch {torch.__version__} with {sys.argv[1]}"
if sys.argv[1] == "nccl":
    assert torch.cuda.is_available(), f"PyTorch {torch.__version__} cannot use a GPU"
    name += " " + ".".join(map(str, torch.cuda.nccl.version()))
print(name)`;

/**
 * Gives PyTorch's `version`, or the `reason` why it cannot be timed.
 * @type {(torch: PyTorch) => Promise<{ version?: string, reason?: string }>}
 */
export async function describePyTorch({ python, backend }) {
  try {
    return { version: (await execute(python, ["-c", DESCRIBE, backend])).stdout.trim() };
  } catch (error) {
    const { stderr, message } = /** @type {ExecFileException} */ (error);
    return { reason: defined((stderr || message).trim().split("\n").at(-1)) };
  }
}

/** @type {(torch: PyTorch, layout: Layout, plan: Row[]) => Promise<Samples[]>} */
export async function timePyTorch({ python, backend }, layout, plan) {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-gpu-"));
  const stop = new AbortController();
  /** @type {(_: unknown, rank: number) => Promise<Samples>} */
  const runRank = async (_, rank) => {
    const { stdout } = await execute(python, [RANK, backend, JSON.stringify(plan)], {
      env: {
        ...process.env,
        RANK: `${rank}`,
        LOCAL_RANK: `${rank}`,
        WORLD_SIZE: `${layout.size}`,
        TIMING_INIT_METHOD: `file://${join(folder, "store")}`,
        GLOO_SOCKET_IFNAME: "lo",
        ...envOf(layout, rank),
      },
      signal: stop.signal,
      // With NCCL_DEBUG, NCCL also writes to stdout.
      maxBuffer: Infinity,
    });
    return JSON.parse(defined(/^samples: (.*)$/m.exec(stdout)?.[1]));
  };
  try {
    return await Promise.all(Array.from({ length: layout.size }, runRank));
  } finally {
    stop.abort();
    rmSync(folder, { recursive: true, force: true });
  }
}
