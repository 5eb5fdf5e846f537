// gloo-tcp as the suite's failure cases make it.
import { glooTcp } from "@rankwise/gloo-tcp";

export default ({ heartbeatTimeoutMs, args: { transport } }) => ({
  backend: glooTcp({ heartbeatTimeoutMs, sharedMemory: transport === "shm" }),
});
