// `@rankwise/store/runtime`: what the other Rankwise packages share with this one, the lowest.
export { isOutOfDescriptors } from "../errors.js";
export type {} from "../globals.js";
export { addonLoader } from "./addon.js";
export { Deadline, timerDelay } from "./deadline.js";
export { packageFile } from "./package-file.js";
export { runningTime } from "./running-time.js";
export { serveStore, type ServerOptions, type StoreServer } from "../tcp/serving.js";
