// conda-forge's UCX, which comes with Open MPI.
import { join } from "node:path";
import { outsidePrefix } from "./outside/index.js";

/** @type {() => string} */
export const ucxPrefix = () => outsidePrefix("ompi");

/**
 * The variables with which a rank loads it, and keeps to these transports and devices.
 * @type {(devices?: string, transports?: string) => Record<string, string>}
 */
export const ucxEnvironment = (devices = "all", transports = "tcp,self") => ({
  RANKWISE_UCX_LIBRARY: join(ucxPrefix(), "lib/libucp.so.0"),
  UCX_NET_DEVICES: devices,
  UCX_TLS: transports,
});
