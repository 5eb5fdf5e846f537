// The public surface of @rankwise/launcher.
export { spawn, type SpawnOptions } from "./spawn/spawn.js";
