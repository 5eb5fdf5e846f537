// Where an NCCL library may be.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";

const LIBRARY = "libnccl.so.2";

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The copies that came with PyTorch's wheels, for the Pythons installed under `prefix`. */
function inWheels(prefix: string): string[] {
  const lib = join(prefix, "lib");
  return entriesOf(lib)
    .filter((name) => name.startsWith("python3"))
    .flatMap((python) =>
      ["site-packages", "dist-packages"].map((packages) =>
        join(lib, python, packages, "nvidia", "nccl", "lib", LIBRARY),
      ),
    );
}

/** In the order to try them. A bare name is for the system's loader to find. */
export function searchPaths(): string[] {
  const { RANKWISE_NCCL_LIBRARY, CONDA_PREFIX, VIRTUAL_ENV, PATH = "" } = process.env;
  // Whoever names a library does not want another in its place.
  if (RANKWISE_NCCL_LIBRARY) return [RANKWISE_NCCL_LIBRARY];
  const onPath = PATH.split(delimiter).filter(Boolean).map(dirname);
  const pythons = [VIRTUAL_ENV, CONDA_PREFIX, join(homedir(), ".local"), ...onPath];
  const files = [
    ...(CONDA_PREFIX ? [join(CONDA_PREFIX, "lib", LIBRARY)] : []),
    ...pythons.flatMap((prefix) => (prefix ? inWheels(prefix) : [])),
  ];
  return [LIBRARY, ...new Set(files.filter((file) => existsSync(file)))];
}
