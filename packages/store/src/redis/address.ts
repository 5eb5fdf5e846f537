// Reads a Redis URL. The `redis` package's own reading differs between its releases.
import { isIP } from "node:net";
import { unescape } from "node:querystring";
import { createSecureContext } from "node:tls";
import { refuse } from "../arguments.js";
import { invalidArgument, wrapError } from "../errors.js";

export interface RedisAddress {
  /** How messages refer to the store. It leaves out the password. */
  name: string;
  host: string;
  port: number;
  /** The options of `tls.connect`, if the server speaks TLS. */
  tls: object | undefined;
  login: { username?: string; password?: string; database: number };
}

export function toAddress(text: string, tls: object | undefined): RedisAddress {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || !/^(\/\d*)?$/.test(url.pathname)) {
    // The value is not shown, since it may hold a password.
    throw invalidArgument("url must look like redis://[[user]:password@]host[:port][/database]");
  }
  const isTls = url.protocol === "rediss:";
  if (tls !== undefined) checkTls(tls, isTls);

  const host = url.hostname.replace(/^\[(.+)\]$/, "$1");
  // Node sends no server name unless given one, and an IP address may not be one.
  const serverName = isIP(host) ? {} : { servername: host };
  return {
    name: `the RedisStore at ${url.host}`,
    host,
    port: Number(url.port || 6379),
    tls: isTls ? { ...serverName, ...tls } : undefined,
    login: {
      ...(url.username && { username: unescape(url.username) }),
      ...(url.password && { password: unescape(url.password) }),
      database: Number(url.pathname.slice(1)),
    },
  };
}

function checkTls(tls: object, isTls: boolean): void {
  if (Object(tls) !== tls) throw refuse("tls", "an object", tls);
  if (!isTls) throw invalidArgument("tls needs a url that starts with rediss://");
  try {
    createSecureContext(tls);
  } catch (cause) {
    const what = "tls is not usable (certificates and keys are given as their contents, in PEM)";
    throw wrapError("ERR_STORE_INVALID_ARGUMENT", what, cause);
  }
}
