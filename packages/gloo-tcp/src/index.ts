// `@rankwise/gloo-tcp`: the CPU backend, over TCP or UCX between hosts and shared memory inside one.
import type { Backend } from "@rankwise/core";
import { connect } from "./connect.js";
import { DTYPES, METHODS, OPS } from "./ops.generated.js";
import { settingsFrom } from "./options.js";
import type { GlooTcpOptions } from "./options.js";

export { glooTcpInfo } from "./info.js";
export type { GlooTcpInfo } from "./info.js";
export type { GlooTcpOptions } from "./options.js";

/** The CPU backend: shared memory within a host, and TCP or UCX between hosts. */
export function glooTcp(options: GlooTcpOptions = {}): Backend {
  const settings = settingsFrom(options);
  return {
    name: "gloo-tcp",
    interfaceVersion: 1,
    devices: ["cpu"],
    capabilities: { methods: METHODS, dtypes: DTYPES, ops: OPS },
    connect: (context) => connect(settings, context),
  };
}
