// Where NVIDIA's libraries may be.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";

type Environment = Record<string, string | undefined>;

export interface Library {
  readonly name: string;
  /** The environment variable that overrides the search. */
  readonly variable: string;
  /** Its file names, newest first. */
  readonly files: readonly string[];
  /** The folders that its wheels make in `site-packages/nvidia`. */
  readonly wheels: readonly string[];
  /** Whether it is part of the CUDA toolkit. */
  readonly toolkit: boolean;
  /** What to install if it is missing. */
  readonly install: string;
}

export const NCCL: Library = {
  name: "NCCL",
  variable: "RANKWISE_NCCL_LIBRARY",
  files: ["libnccl.so.2"],
  wheels: ["nccl"],
  toolkit: false,
  install:
    "NCCL 2.19 or later (`conda install -c conda-forge nccl`, `pip install nvidia-nccl-cu12` or " +
    "NVIDIA's libnccl2 package)",
};

export const NVRTC: Library = {
  name: "NVRTC",
  variable: "RANKWISE_NVRTC_LIBRARY",
  files: ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"],
  wheels: ["cu13", "cuda_nvrtc"],
  toolkit: true,
  install:
    "NVRTC 11.2 or later (`conda install -c conda-forge cuda-nvrtc`, " +
    "`pip install nvidia-cuda-nvrtc-cu12` or the CUDA toolkit)",
};

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Where the wheels that come with PyTorch's go, for the Pythons installed under `prefix`. */
function wheelRoots(prefix: string): string[] {
  const lib = join(prefix, "lib");
  return entriesOf(lib)
    .filter((name) => name.startsWith("python3"))
    .flatMap((python) =>
      ["site-packages", "dist-packages"].map((packages) => join(lib, python, packages, "nvidia")),
    );
}

function foldersOf({ wheels, toolkit }: Library, env: Environment): string[] {
  const { CONDA_PREFIX, VIRTUAL_ENV, CUDA_HOME, CUDA_PATH, PATH = "" } = env;
  const given = (...prefixes: (string | undefined)[]) => prefixes.filter(Boolean) as string[];
  const onPath = given(...PATH.split(delimiter)).map(dirname);
  const pythons = given(VIRTUAL_ENV, CONDA_PREFIX, join(homedir(), ".local"), ...onPath);
  const toolkits = toolkit ? given(CUDA_HOME, CUDA_PATH, ...onPath, "/usr/local/cuda") : [];
  return [
    ...given(CONDA_PREFIX).map((prefix) => join(prefix, "lib")),
    ...pythons.flatMap(wheelRoots).flatMap((root) => wheels.map((name) => join(root, name, "lib"))),
    ...toolkits.map((prefix) => join(prefix, "lib64")),
  ];
}

/** In the order to try them. A bare name is for the system's loader to find. */
export function searchPaths(library: Library, env: Environment = process.env): string[] {
  const named = env[library.variable];
  // Whoever names a library does not want another in its place.
  if (named) return [named];
  const { files } = library;
  const paths = foldersOf(library, env).flatMap((folder) =>
    files.map((file) => join(folder, file)),
  );
  return [...files, ...new Set(paths.filter((path) => existsSync(path)))];
}
