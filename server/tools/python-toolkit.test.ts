// Real pip against a mirror made here, whose wheels are empty. `tests/e2e/toolkit.spec.ts` has the real ones.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../../tests/support/certificate';
import { scratchFolder } from '../../tests/support/core-deps';
import { zipOf } from '../../tests/support/documents';
import { gate } from '../../tests/support/model/server';
import { barePython } from '../../tests/support/python';
import { testToolbox, writeTo } from '../../tests/support/toolbox';
import { TOOLKIT_LIST } from '../sandbox/python/interpreter';

async function testMirror() {
  const { cert, key, ca } = makeCertificate(scratchFolder());
  const pins = [...readFileSync(TOOLKIT_LIST, 'utf8').matchAll(/^([\w-]+)==(\S+)/gm)];
  const { opened, open } = gate();
  const downloads: string[] = [];
  async function answer(path: string) {
    const [, listed] = /^\/simple\/(.+)\/$/.exec(path) ?? [];
    const wheels = pins
      .filter(([, name]) => name === listed)
      .map(([, name = '', version]) => `${name.replaceAll('-', '_')}-${version}-py3-none-any.whl`);
    if (listed) return wheels.map((wheel) => `<a href="/${wheel}">${wheel}</a>`).join('');
    await opened;
    const [name = '', version] = path.slice(1).split('-');
    downloads.push(name);
    const info = `${name}-${version}.dist-info`;
    return zipOf({
      [`${name}.py`]: `VERSION = "${version}"`,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/RECORD`]: '',
    });
  }
  const server = createServer({ cert: ca, key: readFileSync(key) }, ({ url = '' }, response) => {
    void answer(url).then((body) => response.setHeader('Content-Type', 'text/html').end(body));
  });
  // The mirror listens nowhere, so the proxy is the one way to it.
  const proxy = createProxy().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n', () => server.emit('connection', socket));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const HTTPS_PROXY = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return { index: 'https://owner:SECRET@holdall.test/simple', HTTPS_PROXY, cert, downloads, open };
}

test("the toolkit installs once, on first need, by the owner's pip settings, after a failure too", async () => {
  const mirror = await testMirror();
  const HOME = scratchFolder();
  const configure = (more = '') =>
    writeTo(join(HOME, '.config/pip/pip.conf'), `[global]\nindex-url = ${mirror.index}\n${more}`);
  const python = barePython(scratchFolder());
  const { toolbox, call, run, put, read, layout } = await testToolbox({
    python,
    environment: { HOME, HTTPS_PROXY: mirror.HTTPS_PROXY },
  });
  const toolkit = async () => (await toolbox.status()).toolkit;
  const pinned = /^pandas==(\S+)/m.exec(readFileSync(TOOLKIT_LIST, 'utf8'))![1];

  configure();
  expect((await run('pip --version; python -c "import csv, nothing"')).text).toMatch(
    /^pip 2.*nothing/s,
  );
  expect(await toolkit()).toMatchObject({ state: 'missing' });

  const failed = await call('RunPython', { code: 'import pandas' });
  expect(failed.text).toMatch(
    /No module named 'pandas'.*did not install.*certificate verify failed/s,
  );
  expect(failed.text).not.toContain('SECRET');
  expect(await toolkit()).toMatchObject({
    state: 'failed',
    detail: expect.stringContaining('certificate'),
  });

  configure(`cert = ${mirror.cert}`);
  put('helper.py', 'import pandas; print(pandas.VERSION)');
  let card = '';
  const code = 'open("log", "a").write("ran"); import helper';
  const first = call('RunPython', { code }, { onOutput: (text) => (card += text) });
  await expect.poll(() => card).toMatch(/Installing the Python toolkit.*Downloading/s);
  expect(await toolkit()).toMatchObject({ state: 'installing' });
  // Its time limit passes while it waits, and must not count.
  const second = call('ExecuteCommand', { command: 'python helper.py', timeoutSeconds: 4 });
  const outlasting = await call('ExecuteCommand', { command: 'sleep 60', timeoutSeconds: 4 });
  expect(outlasting.text).toContain('Timed out');
  mirror.open();

  expect((await first).text).toBe(`${pinned}\nExit code: 0`);
  expect(await second).toEqual(await first);
  expect(read('log')).toBe('ran');
  expect(mirror.downloads.filter((name) => name === 'pandas')).toHaveLength(1);
  expect(await toolkit()).toMatchObject({ state: 'installed' });
  expect(readdirSync(layout.workspace)).toEqual(['helper.py', 'log']);
  const tampering = await call('RunPython', { code: 'import pandas; open(pandas.__file__, "w")' });
  expect(tampering.text).toMatch(/Read-only file system|not permitted/);
});
