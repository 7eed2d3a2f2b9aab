import { execFileSync } from 'node:child_process';

/** Writes a key, and a self-signed certificate for these DNS names. */
export function makeCertificate(names: readonly string[], keyFile: string, certificateFile: string) {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab'.split(' ');
  const altNames = `subjectAltName=${names.map((name) => `DNS:${name}`)}`;
  execFileSync('openssl', [...request, '-addext', altNames, '-keyout', keyFile, '-out', certificateFile], {
    stdio: 'pipe',
  });
}
