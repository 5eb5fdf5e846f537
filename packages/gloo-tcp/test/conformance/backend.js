// gloo-tcp as the tests make it, with data through "shm", "tcp" or "ucx".
import { glooTcp } from "@rankwise/gloo-tcp";

export const backendOn = (transport, options) =>
  glooTcp(transport === "shm" ? options : { ...options, transport, sharedMemory: false });

/** For the suite's failure cases. */
export default ({ heartbeatTimeoutMs, args: { transport } }) => ({
  backend: backendOn(transport, { heartbeatTimeoutMs }),
});
