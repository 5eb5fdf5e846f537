// nccl as the conformance suite's failure cases make it, on the doubles and on a real GPU alike.
import { glooTcp } from "@rankwise/gloo-tcp";
import { nccl } from "@rankwise/nccl";
import { CUDA_PROFILE } from "../profile.js";

export default ({ heartbeatTimeoutMs, args: { withGloo } = {} }) => ({
  backend: [nccl({ heartbeatTimeoutMs }), ...(withGloo ? [glooTcp()] : [])],
  ...CUDA_PROFILE,
});
