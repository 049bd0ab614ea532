import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { readConfig } from './config';

test('S1 the defaults are this folder, port 4653 and loopback', () => {
  const defaults = { command: 'serve', dir: resolve('.'), port: 4653, host: '127.0.0.1' };
  expect(readConfig([], {})).toMatchObject(defaults);
});

test('under npm start, paths are relative to where it was typed', () => {
  const env = { npm_package_name: 'holdall', npm_lifecycle_event: 'start', INIT_CWD: '/srv' };
  expect(readConfig([], env).dir).toBe('/srv');
  expect(readConfig(['--dir', 'data'], env).dir).toBe('/srv/data');
  expect(readConfig([], { ...env, npm_package_name: 'another' }).dir).toBe(resolve('.'));
});

test('S1 an empty variable counts as unset, so no empty token exists', () => {
  expect(readConfig([], { HOLDALL_TOKEN: '', HOLDALL_PROVIDER: '' })).toMatchObject({
    ownerToken: undefined,
    model: { provider: undefined },
  });
});

test('S3 the TLS key is hidden from commands', () => {
  const { tools } = readConfig(['--tls-cert', '/etc/c.pem', '--tls-key', '/etc/k.pem'], {});
  expect(tools.hiddenPaths).toEqual(['/etc/k.pem']);
});

test.each([
  [['--port', 'http'], {}, '--port must be a number'],
  [['--port', '70000'], {}, '--port must be a number'],
  [['--prot', '80'], {}, "Unknown option '--prot'"],
  [['start'], {}, 'Unknown command "start"'],
  [['--host', ''], {}, '--host needs an address'],
  [['--dir', ''], {}, '--dir needs a folder'],
  [['--tls-key', 'key.pem'], {}, 'must be given together'],
  [['--public-url', 'example.com'], {}, '--public-url must be like'],
  [['--public-url', 'https://example.com/holdall'], {}, 'with no path'],
  [[], { HOLDALL_ALLOWED_EXTENSIONS: '.tar.gz' }, 'HOLDALL_ALLOWED_EXTENSIONS: ".tar.gz"'],
  [[], { HOLDALL_PROVIDER: 'ollama' }, 'one of anthropic, openai, openai-compatible'],
  [[], { HOLDALL_CONTEXT_TOKENS: '8k' }, 'a whole number'],
  [[], { HOLDALL_LOG_LEVEL: 'loud' }, 'HOLDALL_LOG_LEVEL must be one of'],
])('%j with %j is refused by name', (args, env, message) => {
  expect(() => readConfig(args, env)).toThrow(message);
});
