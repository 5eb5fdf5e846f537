// A certificate authority, and a certificate from it for "localhost", made with OpenSSL.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "rankwise-test-utils/folder";
import { outsideProgram } from "rankwise-test-utils/outside";

/** Gives Redis's settings for serving with the certificate, and `tls.connect`'s for showing it. */
export function makeCertificates() {
  const cwd = folderWith({});
  const issue = (name, flags) => {
    const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 \
      -subj /CN=${name} -keyout ${name}.key -out ${name}.crt ${flags}`;
    execFileSync(outsideProgram("openssl"), command.trim().split(/\s+/), { cwd, stdio: "pipe" });
  };
  issue("ca", "");
  issue("localhost", "-CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:localhost");
  const paths = ["ca.crt", "localhost.crt", "localhost.key"].map((name) => join(cwd, name));
  const [ca, cert, key] = paths.map((path) => readFileSync(path));
  return {
    settings: { "tls-ca-cert-file": paths[0], "tls-cert-file": paths[1], "tls-key-file": paths[2] },
    tls: { ca, cert, key },
  };
}
