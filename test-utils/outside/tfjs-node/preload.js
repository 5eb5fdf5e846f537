// Runs before a program that has the variables of env.js.
import module from "node:module";
import util from "node:util";
import { resolve } from "./resolve.js";

if ("registerHooks" in module && typeof module.registerHooks === "function") {
  module.registerHooks({ resolve });
} else {
  module.register("./resolve.js", import.meta.url);
}

// tfjs-node calls this function, which Node 23 removed.
util.isNullOrUndefined ??= (/** @type {unknown} */ value) => value === null || value === undefined;
