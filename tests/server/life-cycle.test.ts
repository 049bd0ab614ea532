import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, statSync, writeFileSync } from 'node:fs';
import { request as startRequest } from 'node:http';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json';
import { freePort } from '../../scripts/free-port.js';
import { holdall } from '../support/cli';
import { scratchFolder } from '../support/core-deps';
import { bearer, codeOf, dial, redeem, request } from '../support/http';
import { BUILT_SERVER, cleanEnvironment } from '../support/server';
import { testServer } from '../support/test-server';

const oneLine = (text: string) => ({
  code: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^holdall: .*${text}.*\\n$`)),
});

test('SIGTERM stops it cleanly, with a socket open and a request stuck', async () => {
  const server = await testServer();
  const headers = bearer(server.token);
  const { socket } = await dial(server.url, { headers });
  const stuck = startRequest(`${server.url}/api/tokens`, {
    method: 'POST',
    headers: { ...headers, expect: '100-continue' },
  });
  await once(stuck, 'continue');
  const endings = Promise.all([once(socket, 'close'), once(stuck, 'error')]);

  expect(await server.stop()).toBe(0);
  const [[closeCode]] = await endings;
  expect(closeCode).toBe(1001);
  const lines = server.output.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).msg).at(-1)).toBe('Stopped');
  expect(server.output).not.toContain(server.token);
});

test('a taken port or folder gets one line, and a killed server leaves no lock', async () => {
  const server = await testServer();
  expect(statSync(server.layout.state).mode & 0o777).toBe(0o700);
  const samePort = await holdall(['--dir', scratchFolder(), '--port', String(server.port)]);
  expect(samePort).toEqual(oneLine(`Port ${server.port} is already in use`));
  const sameFolder = await holdall(['--dir', server.dir, '--port', '0']);
  expect(sameFolder).toEqual(oneLine('already running'));

  await server.kill();
  await server.start();
  expect((await server.fetch('/api/health')).status).toBe(200);
});

test('`link` prints a new sign-in link while the server runs', async () => {
  const server = await testServer();
  expect(await server.json('GET', '/api/health')).toMatchObject({
    linkCommand: `holdall link --dir '${server.layout.dir}'`,
  });
  const { stdout } = await holdall(['link', '--dir', server.dir]);
  expect(stdout).toContain(`${server.url}/#token=`);
  expect((await redeem(server.url, codeOf(stdout))).status).toBe(200);

  expect(await holdall(['link', '--dir', scratchFolder()])).toEqual(oneLine('has never run on'));
});

test('it works on while its log cannot be written', async () => {
  const port = await freePort();
  const [node, main] = BUILT_SERVER;
  const child = spawn(node, [main, '--dir', scratchFolder(), '--port', String(port)], {
    env: cleanEnvironment(),
    stdio: ['ignore', openSync('/dev/full', 'w'), 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const health = () => request(`http://127.0.0.1:${port}/api/health`);
  await expect.poll(health).toMatchObject({ status: 200 });
  child.kill();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('logs are plain text on a terminal', async () => {
  // Python lends the terminal, and hangs it up once the link is printed.
  const terminal = `
import os, pty, sys
pid, screen = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
for line in open(screen):
    print(line, end="")
    if "#token=" in line: break
os.kill(pid, 1)
os.wait()`;
  const onTerminal = ['python3', '-c', terminal, ...BUILT_SERVER];
  const { stdout } = await holdall(['--dir', scratchFolder(), '--port', '0'], {}, onTerminal);
  expect(stripVTControlCharacters(stdout)).toMatch(/^\[[\d:]{8}\] INFO: Open http\S+ to sign in$/m);
});

test('a folder or certificate that cannot be used gets one line', async () => {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, 'neither a folder nor a certificate');
  expect(await holdall(['--dir', file])).toEqual(oneLine('not a directory'));
  const tls = ['--tls-cert', file, '--tls-key', file];
  expect(await holdall(['--dir', scratchFolder(), ...tls])).toEqual(oneLine('--tls-cert'));
});

test('--help and --version answer and exit', async () => {
  expect(await holdall(['--version'])).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
  expect((await holdall(['--help'])).stdout).toContain('--public-url');
});
