import { spawn } from 'node:child_process';
import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../tests/support/core-deps';
import { uniqueSleep } from '../../tests/support/processes';
import { testToolbox, writeTo } from '../../tests/support/toolbox';
import { quote } from '../sandbox/shell';

/** A machine on which bubblewrap is installed but the kernel refuses it. */
function brokenSandbox() {
  const bin = scratchFolder();
  const refusal = 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1';
  chmodSync(writeTo(join(bin, 'bwrap'), `#!/bin/sh\n${refusal}\n`), 0o755);
  return { environment: { PATH: `${bin}:/usr/local/bin:/usr/bin:/bin` } };
}

test('gives output in order, the exit code, and no input to wait for', async () => {
  const { call, put } = await testToolbox();
  put("it's here/a.txt", 'in place');
  const command = String.raw`cat; cat a.txt; echo; echo warning > /dev/stderr
    printf '\033[31mred\033[0m\0\n' # ${'long '.repeat(50_000)}
    exit 3`;

  const result = await call('ExecuteCommand', { command, workingDirectory: "it's here" });

  expect(result).toEqual({ text: 'in place\nwarning\nred\nExit code: 3', isError: true });
  expect(await call('ExecuteCommand', { command: 'ls', workingDirectory: '..' })).toEqual({
    text: 'Path must be under workspace',
    isError: true,
  });
});

test('streams output while the command runs', async () => {
  const { run, put } = await testToolbox();
  let streamed = '';
  const running = run('echo first; until [ -e go ]; do sleep 0.02; done; echo second', {
    onOutput: (text) => (streamed += text),
  });

  await expect.poll(() => streamed).toBe('first\n');
  put('go', '');
  await running;

  expect(streamed).toBe('first\nsecond\n');
});

test('the latest output still streams after a flood', async () => {
  const { run, put } = await testToolbox();
  let streamed = '';
  const running = run('seq 500000; echo latest; until [ -e go ]; do sleep 0.02; done', {
    onOutput: (text) => (streamed += text),
  });

  await expect.poll(() => streamed.slice(-14)).toBe('500000\nlatest\n');
  put('go', '');
  await running;
});

test('npm test in a project with no dependencies asks about no host', async () => {
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const { run, put } = await testToolbox({ environment: { PATH } });
  put('package.json', JSON.stringify({ scripts: { test: 'sleep 1; echo passed' } }));

  expect((await run('npm test')).text).toMatch(/passed\nExit code: 0$/);
});

test('one supervisor serves command after command, and is replaced if its folder is cleared', async () => {
  const { run } = await testToolbox();
  const supervisorOf = async (command = 'true') =>
    (await run(`${command} && dirname "$HOLDALL_JOB"`)).text.split('\n')[0]!;

  const first = await supervisorOf('export LEFT=1; touch /tmp/left');
  expect(await supervisorOf('test ! -e /tmp/left -a -z "$LEFT"')).toBe(first);
  expect(first).toMatch(/\/holdall-job-\w+$/);
  rmSync(first, { recursive: true });

  expect(await supervisorOf()).toMatch(/\/holdall-job-\w+$/);
});

test('cuts 50 MB of output to a well-formed head and tail, and the rest can be read', async () => {
  const { run, call } = await testToolbox();
  let streamed = 0;

  const { text } = await run(`seq 1000000 | sed 's/$/ ${'😀'.repeat(11)}/'`, {
    onOutput: (part) => (streamed += part.length),
  });

  expect(text).toMatch(/^1 😀.*\n1000000 (😀)+\nExit code: 0$/su);
  expect(text).not.toContain('\ufffd');
  expect(Buffer.byteLength(text)).toBeLessThan(32_000);
  expect(streamed).toBeLessThan(300_000);
  const [, path = ''] = /whole output, use ReadFile or grep on (\S+)\]/.exec(text) ?? [];
  expect(statSync(path).size).toBe(51_888_896);
  const middle = await call('ReadFile', { path, startLine: 500_000, endLine: 500_000 });
  expect(middle.text).toMatch(/^500000 😀/);
  expect((await run(`grep -c '^777777 ' ${path}`)).text).toBe('1\nExit code: 0');
});

describe.each([
  ['in the sandbox', () => ({})],
  ['without a sandbox', brokenSandbox],
])('%s', (_, optionsOf) => {
  async function approvingToolbox() {
    const made = await testToolbox(optionsOf());
    const { approvals } = made.toolbox;
    approvals.changed.on(() =>
      approvals.pending().forEach(({ id }) => approvals.answer(id, 'once')),
    );
    return made;
  }

  test('no process outlives its command, the time limit or Stop', async () => {
    const { run, call } = await approvingToolbox();
    const { command, count } = uniqueSleep();
    const tree = `${command} & (setsid ${command} &); trap '' TERM; ${command}`;

    expect((await run(`${command} & echo ok`)).text).toBe('ok\nExit code: 0');
    expect(count()).toBe(0);

    const limited = await call('ExecuteCommand', { command: tree, timeoutSeconds: 0.5 });
    expect(limited).toEqual({
      text: 'Timed out: ended at its time limit of 0.5 s.',
      isError: true,
    });
    expect(count()).toBe(0);

    const stop = new AbortController();
    const running = run(`echo begun; ${tree}`, { signal: stop.signal });
    await expect.poll(count).toBe(3);
    stop.abort();
    expect(await running).toEqual({ text: 'begun\nStopped before it finished.', isError: true });
    expect(count()).toBe(0);
  });
});

test.each([
  ['in the sandbox', { hosts: [] }],
  ['without a sandbox', false],
])('no process outlives a server that is killed, %s', async (_, sandbox) => {
  const { command, count } = uniqueSleep();
  const [dir, HOME] = [scratchFolder(), scratchFolder()];
  const request = { command: `setsid ${command} & ${command}`, workingDirectory: '', sandbox };
  const program = `
    import { layoutOf } from './server/storage/layout';
    import { surveyHost } from './server/sandbox/host';
    import { jobFor } from './server/sandbox/launch';
    import { Supervisors } from './server/sandbox/supervisors';
    const host = await surveyHost(layoutOf('${dir}'), { environment: { HOME: '${HOME}' } });
    await new Supervisors(host).run(jobFor(host, ${JSON.stringify(request)}), { onOutput() {} });`;
  const server = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program]);
  onTestFinished(() => void server.kill('SIGKILL'));
  await expect.poll(count).toBe(2);

  server.kill('SIGKILL');

  await expect.poll(count).toBe(0);
});

test('S3 without a sandbox the status says why, and nothing runs unasked', async () => {
  const { toolbox, run, call, question, at, put, read } = await testToolbox(brokenSandbox());
  expect((await toolbox.status()).sandbox).toMatchObject({
    works: false,
    detail: expect.stringContaining('setting up uid map'),
  });
  expect(await toolbox.describeEnvironment()).toContain('No sandbox works');

  const python = call('RunPython', { code: 'open("made", "w")' });
  const asked = await question();
  expect(asked).toMatchObject({ kind: 'unsandboxed-command', tool: 'RunPython' });
  toolbox.approvals.answer(asked.id, 'deny');
  expect((await python).text).toContain('The user denied');
  expect(existsSync(at('made'))).toBe(false);

  put('sitecustomize.py', 'open("made", "w")');
  put('json.py', 'open("made", "w")');
  const approved = call('RunPython', { code: 'import json; print(json.dumps(1))' });
  toolbox.approvals.answer((await question()).id, 'once');
  expect((await approved).text).toBe('1\nExit code: 0');
  expect(existsSync(at('made')), 'a module in the workspace ran unasked').toBe(false);

  const first = run('echo x >> log');
  toolbox.approvals.answer((await question()).id, 'always');
  await first;
  await run('echo x >> log');
  expect(read('log')).toBe('x\nx\n');

  put('script.py', 'open("made", "w")');
  toolbox.policy.update({ allowedCommands: [`python ${quote(at('script.py'))}`] });
  const script = call('RunPython', { scriptPath: 'script.py' });
  const { id, detail, decisions } = await question();
  expect(toolbox.policy.settings().allowedCommands).toContain(detail);
  expect(decisions).toEqual(['once', 'deny']);
  toolbox.approvals.answer(id, 'deny');
  await script;

  const other = run('echo x >> log; echo y >> log');
  await question();
  await toolbox.close();
  expect((await other).isError).toBe(true);
  expect(read('log')).toBe('x\nx\n');
});

test('names the programs that are missing and the command that installs them', async () => {
  const bin = scratchFolder();
  for (const present of ['apt-get', 'bash', 'rg']) writeTo(join(bin, present), '');
  const { toolbox, call } = await testToolbox({ environment: { PATH: bin } });

  expect(await toolbox.status()).toMatchObject({
    sandbox: {
      works: false,
      detail: 'The sandbox needs programs that are not installed: bwrap, socat',
      fix: 'sudo apt-get install -y bash bubblewrap socat ripgrep',
    },
    python: {
      works: false,
      detail: 'python3 was not found',
      fix: 'sudo apt-get install -y python3',
    },
  });
  expect((await call('RunPython', { code: 'print(1)' })).text).toContain('Python is not available');
});
