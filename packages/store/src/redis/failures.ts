// What a failure to use Redis means: its cause in words, and whether waiting could mend it.
import { once } from "node:events";
import { connect } from "node:net";
import { connect as connectTls } from "node:tls";
import { explain, isOutOfDescriptors, StoreError, wrapError } from "../errors.js";
import type { RedisAddress } from "./address.js";
import { isErrorReply } from "./client.js";

const PROBE_MS = 5000;

/** By the start of the server's reply. */
const DENIALS: [RegExp, string][] = [
  [/^NOAUTH/, "it needs a password, as in redis://:password@host"],
  [/^(WRONGPASS|ERR invalid password)/, "the password or the user name in the URL is wrong"],
  [/^ERR AUTH/, "the URL has a password, but the server has none"],
  [/^(NOPERM|ERR (ACL failure|The user executing the script))/, "the user lacks a permission"],
];

/** By Node's code for the error. */
const TLS_ADVICE: [RegExp, string][] = [
  [
    /^ERR_SSL_.*ALERT.*(CERT|_CA|HANDSHAKE)/,
    "it wants a client certificate that it trusts: see tls.cert and tls.key",
  ],
  [/^ERR_TLS_CERT_ALTNAME/, "its certificate is for another name: see tls.servername"],
  [
    /SELF_SIGNED|^UNABLE_TO_/,
    "its certificate is not trusted: give its CA in tls.ca or NODE_EXTRA_CA_CERTS",
  ],
];

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";

export function redisFailure({ name }: RedisAddress, cause: unknown): StoreError {
  const denial = DENIALS.find(([reply]) => reply.test(explain(cause)));
  const advice = (denial ?? TLS_ADVICE.find(([code]) => code.test(codeOf(cause))))?.[1];
  const code = denial ? "ERR_STORE_AUTH" : "ERR_STORE_CONNECTION";
  return wrapError(code, `Cannot use ${name}${advice ? ` (${advice})` : ""}`, cause);
}

/** Throws unless the error, from connecting, is one of a server that is not up yet. */
export async function throwIfPermanent(address: RedisAddress, error: unknown, signal: AbortSignal) {
  if (isPermanent(error)) throw redisFailure(address, error);
  if (codeOf(error) === "ECONNREFUSED" || !(await speaksOtherScheme(address, signal))) return;
  const [verb, scheme] = address.tls ? ["does not speak", "redis"] : ["speaks", "rediss"];
  const what = `Cannot use ${address.name} (it ${verb} TLS, so start the URL with ${scheme}://)`;
  throw wrapError("ERR_STORE_CONNECTION", what, error);
}

function isPermanent(error: unknown): boolean {
  if (error instanceof StoreError || error instanceof TypeError) return true;
  if (isErrorReply(error)) return !explain(error).startsWith("LOADING");
  // The network's errors have codes such as ECONNRESET, or none. The others come from TLS.
  return isOutOfDescriptors(error) || !/^(E(AI_)?[A-Z]+)?$/.test(codeOf(error));
}

/** Given the wrong one of TLS and plain text, Redis is silent or disconnects. No password is sent. */
async function speaksOtherScheme({ host, port, tls }: RedisAddress, stop: AbortSignal) {
  const socket = tls
    ? connect({ host, port })
    : connectTls({ host, port, rejectUnauthorized: false });
  socket.setTimeout(PROBE_MS, () => socket.destroy(new Error("no answer")));
  socket.on("end", () => socket.destroy(new Error("no answer")));
  socket.write("PING\r\n");
  try {
    const [reply] = await once(socket, tls ? "data" : "secureConnect", { signal: stop });
    return !tls || /^[+-]/.test(String(reply));
  } catch {
    return false;
  } finally {
    socket.on("error", () => {}).destroy();
  }
}
