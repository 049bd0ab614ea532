import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { findProgram } from '../../scripts/programs.js';
import { makeCertificate } from './certificate';
import { scratchFolder } from './core-deps';
import { request } from './http';
import { codeBlocks } from './manual';

const TEMP_PATHS = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];

/** Runs the manual's nginx site, with only its ports and certificate changed, on loopback. */
export async function startNginx(port: number, serverPort: number, edit = (site: string) => site) {
  const folder = scratchFolder();
  const { cert, key, ca } = makeCertificate(folder);
  const site = codeBlocks('configuration.md', 'nginx')[0]!
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replace('127.0.0.1:4653', `127.0.0.1:${serverPort}`)
    .replace(/\S+fullchain\.pem/, cert)
    .replace(/\S+privkey\.pem/, key);
  expect(site).not.toMatch(/listen (?!127\.0\.0\.1:)|:4653;/);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
    http {
      access_log off;
      ${TEMP_PATHS.map((name) => `${name}_temp_path ${name};`).join(' ')}
      ${edit(site)}
    }`,
  );

  const flags = ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  const nginx = spawn(findProgram('nginx')!, flags, { stdio: 'inherit' });
  onTestFinished(async () => void (nginx.kill() && (await once(nginx, 'exit'))));
  const url = `https://127.0.0.1:${port}`;
  await expect.poll(() => request(`${url}/api/health`, { ca })).toBeDefined();
  return { url, ca, cert };
}
