// Every file and listener that the program is pointed at here is made by the test itself.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder, testCoreDeps } from '../../tests/support/core-deps';
import { pdfOf } from '../../tests/support/documents';
import { testToolbox, writeTo } from '../../tests/support/toolbox';
import { ParserSandbox } from './parser-sandbox';

test('S8 a parser reads only what it is shown, writes nothing and reaches no listener', async () => {
  const shown = scratchFolder();
  const { layout, log } = testCoreDeps(join(shown, 'server'));
  const HOME = scratchFolder();
  const secrets = [layout.state, layout.workspace, HOME, scratchFolder()].map((folder) =>
    writeTo(join(folder, 'note'), 'SECRET'),
  );
  const font = writeTo(join(shown, 'font'), 'a font');
  const listener = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => void listener.close());
  const program = `
    const attempt = (act) => { try { return String(act()) } catch { return 'refused' } };
    const reads = ${JSON.stringify([font, ...secrets])}.map((path) => attempt(() => fs.readFileSync(path)));
    const writes = ${JSON.stringify([font, join(shown, 'new'), join(layout.dir, 'new'), `${HOME}.new`])}
      .map((path) => attempt(() => fs.writeFileSync(path, '')));
    const say = (network) => console.log(JSON.stringify({ reads, writes, network }));
    net.connect(${(listener.address() as AddressInfo).port}, '127.0.0.1', () => say('reached'))
      .on('error', () => say('refused'));`;

  const sandbox = new ParserSandbox(layout, { environment: { HOME } }, log);
  const [file, ...rest] = await sandbox.wrap([process.execPath, '-e', program], [shown]);
  const { stdout } = await promisify(execFile)(file!, rest, { env: sandbox.environment });

  expect(JSON.parse(stdout)).toEqual({
    reads: ['a font', ...secrets.map(() => 'refused')],
    writes: Array(4).fill('refused'),
    network: 'refused',
  });
});

test('S8 a document is read in that sandbox, and closing leaves no reader', async () => {
  const { call, put, documents, layout } = await testToolbox();
  const readers = () =>
    readdirSync('/proc').flatMap((id) => {
      try {
        const line = readFileSync(`/proc/${id}/cmdline`, 'utf8');
        return line.includes(layout.state) && line.includes('extractor') ? line.split('\0', 1) : [];
      } catch {
        return [];
      }
    });
  put('a.pdf', pdfOf([['Walled']]));

  expect((await call('ReadFile', { path: 'a.pdf' })).text).toContain('Walled');
  expect(readers()).toContain('bwrap');
  await documents.close();
  await expect.poll(readers).toEqual([]);
});

test('where no sandbox works, a parser runs as it is', async () => {
  const { layout, log } = testCoreDeps();
  const sandbox = new ParserSandbox(layout, { environment: { PATH: scratchFolder() } }, log);
  expect(await sandbox.wrap(['parser'], [])).toEqual(['parser']);
});
