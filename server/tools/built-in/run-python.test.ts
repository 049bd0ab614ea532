import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { zipOf } from '../../../tests/support/documents';
import { scratchFolder, testCoreDeps } from '../../../tests/support/core-deps';
import { testToolbox, writeTo } from '../../../tests/support/toolbox';

const python = '/usr/bin/python3';

test('runs code and scripts beside their modules, with tracebacks that quote the line', async () => {
  const { call, put, at } = await testToolbox({ python });
  put('project/helper.py', 'ANSWER = "é42"');
  put('project/main.py', 'import helper, os; print(helper.ANSWER, os.path.basename(os.getcwd()))');

  const code = 'import helper\nprint(helper.ANSWER)\nrate = 1 / 0';
  const inline = await call('RunPython', { code, workingDirectory: 'project' });
  const script = await call('RunPython', { scriptPath: 'project/main.py', code: '' });

  expect(inline.text).toMatch(/^é42\nTraceback.*rate = 1 \/ 0.*ZeroDivisionError.*Exit code: 1$/s);
  expect(script).toEqual({ text: 'é42 vfs\nExit code: 0', isError: false });
  expect(readdirSync(at('project'))).toEqual(['helper.py', 'main.py']);
});

test('a local wheel installs outside the workspace, and lasts @soak', async () => {
  const core = testCoreDeps();
  const { put, run } = await testToolbox({ python }, core);
  const wheel = 'greeting-1.2-py3-none-any.whl';
  const content = await zipOf({
    'greeting.py': 'TEXT = "hello"',
    'greeting-1.2.dist-info/METADATA': 'Metadata-Version: 2.1\nName: greeting\nVersion: 1.2\n',
    'greeting-1.2.dist-info/WHEEL':
      'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'greeting-1.2.dist-info/RECORD': '',
  });
  put(wheel, content);
  expect((await run(`pip install --no-index ${wheel}`)).text).toContain('Successfully installed');

  const restarted = await testToolbox({ python }, core);

  const code = 'import greeting; print(greeting.TEXT)';
  expect((await restarted.call('RunPython', { code })).text).toBe('hello\nExit code: 0');
  expect(readdirSync(core.layout.workspace)).toEqual([wheel]);
});

test('S3 a Python behind a shim in the home works, and the rest of the home stays hidden', async () => {
  const HOME = scratchFolder();
  const installed = join(HOME, '.manager/versions/3');
  execFileSync(python, ['-m', 'venv', '--without-pip', installed]);
  const [version = ''] = readdirSync(join(installed, 'lib'));
  writeTo(join(installed, 'lib', version, 'site-packages/mine.py'), 'NAME = "my package"');
  const shim = '#!/bin/sh\nexec "$HOME/.manager/versions/3/bin/python" "$@"';
  chmodSync(writeTo(join(HOME, '.manager/shims/python3'), shim), 0o755);
  const note = writeTo(join(HOME, '.manager/note'), 'private');
  const PATH = `${HOME}/.manager/shims:/usr/local/bin:/usr/bin:/bin`;
  const { call } = await testToolbox({ environment: { HOME, PATH } });

  const code = `import mine, os; print(mine.NAME, os.path.exists("${note}"))`;

  expect((await call('RunPython', { code })).text).toBe('my package False\nExit code: 0');
});
