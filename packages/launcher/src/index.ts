// The public surface of @rankwise/launcher.
/// <reference types="@rankwise/store" preserve="true" />
export { spawn, type SpawnOptions } from "./spawn/spawn.js";
