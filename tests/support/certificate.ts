import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A self-signed certificate for `holdall.test` and 127.0.0.1, written to `folder`. */
export function makeCertificate(folder: string, days = 90) {
  const cert = join(folder, 'cert.pem');
  const key = join(folder, 'key.pem');
  const flags = `req -x509 -nodes -days ${days} -newkey ec -pkeyopt ec_paramgen_curve:P-256
    -subj /CN=holdall.test -addext subjectAltName=DNS:holdall.test,IP:127.0.0.1`.split(/\s+/);
  execFileSync('openssl', [...flags, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key, ca: readFileSync(cert), args: ['--tls-cert', cert, '--tls-key', key] };
}
