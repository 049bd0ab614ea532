// Every file and listener that a command is pointed at here is made by the test itself.
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder, testCoreDeps } from '../../tests/support/core-deps';
import { barePython } from '../../tests/support/python';
import { testToolbox, writeTo } from '../../tests/support/toolbox';

/** Outside /tmp, which the sandbox hides wholesale, so that each rule is tested by itself. */
function visibleFolder() {
  const results = join(import.meta.dirname, '../../../test-results');
  const parent = /^(\/var)?\/tmp\//.test(results) ? '/var/cache' : results;
  mkdirSync(parent, { recursive: true });
  return scratchFolder(parent);
}

async function listener(at: number | string = 0) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url ?? '');
    response.end('hello from the listener');
  });
  await once(
    typeof at === 'string' ? server.listen(at) : server.listen(at, '127.0.0.1'),
    'listening',
  );
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { requests, host, fetchThroughProxy: `curl -sS --noproxy '' http://${host}/` };
}

test('S3 a command reads neither the state, the home, the TLS key nor the rest of --dir', async () => {
  const [dir, HOME, elsewhere] = [visibleFolder(), visibleFolder(), visibleFolder()];
  const tlsKey = writeTo(join(elsewhere, 'tls.key'), 'SECRET key');
  const { run, layout, at } = await testToolbox(
    { environment: { HOME }, hiddenPaths: [tlsKey] },
    testCoreDeps(dir),
  );
  const secrets = [
    tlsKey,
    writeTo(join(layout.state, 'note'), 'SECRET state'),
    writeTo(join(HOME, '.config/note'), 'SECRET home'),
    writeTo(join(dir, '.env'), 'SECRET dir'),
  ];
  symlinkSync(layout.state, at('link'));
  const skill = writeTo(join(layout.skills, 'notes.txt'), 'a skill is readable');

  const { text } = await run(`cat ${secrets.join(' ')} link/note ../state/note ${skill}`);

  expect(text).toContain('a skill is readable');
  expect(text).not.toContain('SECRET');
});

test('S3 a secret inside the workspace stays hidden, and cannot be moved from under its cover', async () => {
  const core = testCoreDeps();
  const key = writeTo(join(core.layout.workspace, 'a/b/tls.key'), 'SECRET');
  const { run, read } = await testToolbox({ hiddenPaths: [key] }, core);

  const moves = await run('echo x > a/b/note; mv a/b/note .; mv a/b/tls.key k; mv a/b b; mv a c');
  const { text } = await run('cat note a/b/tls.key k b/tls.key c/b/tls.key');

  expect(moves.text.match(/busy/g)).toHaveLength(3);
  expect(text).toMatch(/^x\n/);
  expect(text).not.toContain('SECRET');
  expect(read('a/b/tls.key')).toBe('SECRET');
});

test('S3 a command reads no other folder of the machine until the owner adds it, and never writes there', async () => {
  const [reports, other] = [visibleFolder(), visibleFolder()];
  const { run, toolbox } = await testToolbox({}, testCoreDeps(visibleFolder()));
  const [report, secret] = [
    writeTo(join(reports, 'q1'), 'Q1 report'),
    writeTo(join(other, 'note'), 'SECRET'),
  ];
  symlinkSync(secret, join(reports, 'link'));
  const look = `cat ${report} ${secret} ${reports}/link ${reports}/note; echo x > ${report}`;

  expect((await run(look)).text).not.toMatch(/Q1 report|SECRET/);
  expect(
    (await run('ls -A /srv /mnt /media 2>/dev/null | grep -v ":$" | grep .; ls /etc/fstab')).text,
  ).toMatch(/^ls: .*No such file/);

  expect(toolbox.policy.update({ readableFolders: [` ${reports}/ `] }).readableFolders).toEqual([
    reports,
  ]);
  expect(await toolbox.describeEnvironment()).toContain(`also read ${reports}`);
  const { text } = await run(look);
  expect(text).toContain('Q1 report');
  expect(text).not.toContain('SECRET');
  expect(readFileSync(report, 'utf8')).toBe('Q1 report');

  rmSync(reports, { recursive: true });
  symlinkSync(other, reports);
  expect((await run(look)).text, 'a folder that became a link').not.toContain('SECRET');
});

test('S3 a folder that would show secrets cannot be added, and the answer says why', async () => {
  const { toolbox, layout, home } = await testToolbox();
  const link = join(scratchFolder(), 'link');
  symlinkSync(layout.state, link);
  const refusals = {
    reports: 'not a full path',
    [join(home, 'gone')]: 'does not exist',
    '/': "holds the server's own data",
    [layout.dir]: "holds the server's own data",
    [layout.state]: "server's own data",
    [link]: "server's own data",
    [layout.workspace]: 'in the workspace',
    '~': 'stays private',
    [dirname(writeTo(join(home, '.ssh/id'), ''))]: 'holds keys',
    [dirname(writeTo(join(home, 'a*/note'), ''))]: 'cannot match',
  };
  for (const [folder, cause] of Object.entries(refusals)) {
    expect(() => toolbox.policy.update({ readableFolders: [folder] }), folder).toThrow(cause);
  }
  writeTo(join(home, 'Reports/q1'), '');
  expect(toolbox.policy.update({ readableFolders: ['~/Reports'] }).readableFolders).toEqual([
    join(home, 'Reports'),
  ]);
});

test('a Python behind a link and a program on the search path run, and only what runs is named', async () => {
  const [opt, HOME] = [visibleFolder(), visibleFolder()];
  barePython(join(opt, 'python-3'));
  symlinkSync('python-3', join(opt, 'python'));
  const secret = writeTo(join(opt, 'tools/settings'), 'SECRET');
  for (const path of [
    join(opt, 'tools/bin/pandoc'),
    join(opt, 'tools/bin/soffice'),
    join(HOME, 'bin/qpdf'),
  ]) {
    chmodSync(writeTo(path, '#!/bin/sh\necho converted'), 0o755);
  }
  const PATH = `${opt}/tools/bin:${HOME}/bin:/usr/bin:/bin`;
  const python = join(opt, 'python/bin/python3');
  const { run, toolbox } = await testToolbox({ python, environment: { HOME, PATH } });

  const { text } = await run(
    `pandoc; python -c 'import ssl; print(6 * 7)'; cat ${secret} 2>/dev/null`,
  );

  expect(text).toBe('converted\n42\nExit code: 1');
  const notes = await toolbox.describeEnvironment();
  expect(notes).toContain('pandoc');
  expect(notes).not.toContain('soffice');
  expect(notes.includes('qpdf')).toBe(existsSync('/usr/bin/qpdf'));
});

test('S3 a command writes to the workspace and its scratch space, and nowhere else', async () => {
  const [dir, elsewhere] = [visibleFolder(), visibleFolder()];
  const { run, layout, home, read } = await testToolbox({}, testCoreDeps(dir));
  const outside = [elsewhere, home, dir, layout.state, layout.skills, layout.systemSkills]
    .concat(join(dir, '.agents/sandbox/outputs'))
    .map((folder) => join(folder, 'planted'));

  await run(`for f in ${outside.join(' ')} result.txt ~/kept "$TMPDIR/kept"; do echo x > $f; done`);

  expect(outside.filter((path) => existsSync(path))).toEqual([]);
  expect(read('result.txt')).toBe('x\n');
  expect((await run('cat ~/kept "$TMPDIR/kept"')).text).toBe('x\nx\nExit code: 0');
  expect(readdirSync(layout.workspace)).toEqual(['result.txt']);
});

test('a command that saves to a hidden folder is told that it failed', async () => {
  const { run } = await testToolbox();

  const { text } = await run('mkdir -p /etc/results /mnt/data; echo x > /tmp/note; cat /tmp/note');

  expect(text).toMatch(/\/etc\/results.*\n.*\/mnt.*\nx\n/);
});

test('S3 a command sees no key of the server', async () => {
  vi.stubEnv('HOLDALL_API_KEY', 'SECRET-of-the-process');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { run } = await testToolbox({
    environment: { OPENAI_API_KEY: 'SECRET', TZ: 'Asia/Tokyo' },
  });

  const { text } = await run('env');

  expect(text).toContain('TZ=Asia/Tokyo');
  expect(text).not.toContain('SECRET');
});

test('S3 a command reaches no listener, on a port or on a socket file', async () => {
  const { run, at } = await testToolbox();
  const [port, socket] = [await listener(), await listener(at('app.sock'))];

  const { text } = await run(
    `curl -s http://${port.host}/; echo $?; curl -s --unix-socket app.sock http://localhost/; echo $?`,
  );

  expect(text).toBe('7\n7\nExit code: 0');
  expect([...port.requests, ...socket.requests]).toEqual([]);
});

test('S3 a new host is refused and asked about: deny, once and always each mean that', async () => {
  const { run, toolbox, question } = await testToolbox();
  const { requests, host, fetchThroughProxy } = await listener();
  const runAndAnswer = async (decision: 'once' | 'always' | 'deny') => {
    const running = run(fetchThroughProxy);
    const asked = await question();
    expect(asked).toMatchObject({ kind: 'host', title: `Let the agent reach ${host}?` });
    toolbox.approvals.answer(asked.id, decision);
    return (await running).text;
  };

  expect(await runAndAnswer('deny')).toContain('the user denied it');
  expect(await runAndAnswer('once')).toContain('run it again');
  expect(requests).toEqual([]);
  expect((await run(fetchThroughProxy)).text).toContain('hello from the listener');

  await runAndAnswer('always');
  expect(requests).toHaveLength(1);
  expect(toolbox.policy.settings().allowedHosts).toEqual([host]);
  expect((await run(fetchThroughProxy)).text).toContain('hello from the listener');
});

test('S3 "once" runs the user\'s own command again, and lets no later one through', async () => {
  const { run, toolbox, question } = await testToolbox();
  const { requests, fetchThroughProxy } = await listener();
  const runAndAnswer = async (decision: 'once' | 'deny') => {
    const running = run(fetchThroughProxy, { isDirect: true });
    toolbox.approvals.answer((await question()).id, decision);
    return (await running).text;
  };

  expect(await runAndAnswer('once')).toBe('hello from the listener\nExit code: 0');
  expect(await runAndAnswer('deny')).toMatch(/\[The sandbox refused [\d.:]+\.\]/);
  expect(requests).toHaveLength(1);
});

test('S3 "once" covers no other command and no later run, and a denial is not the command\'s', async () => {
  const { run, toolbox, question } = await testToolbox();
  const { requests, fetchThroughProxy } = await listener();
  const onUnapproved = vi.fn();
  const runAndAnswer = async (command: string, runId: string, decision: 'once' | 'deny') => {
    const running = run(command, { runId, onUnapproved });
    toolbox.approvals.answer((await question()).id, decision);
    await running;
  };

  await runAndAnswer(fetchThroughProxy, 'first', 'once');
  await runAndAnswer(`true; ${fetchThroughProxy}`, 'first', 'deny');
  await runAndAnswer(fetchThroughProxy, 'second', 'deny');

  expect(requests).toEqual([]);
  expect(onUnapproved.mock.calls.flat()).toEqual(['blocked', 'blocked', 'blocked']);
});

test("a stop while a host is asked about keeps the finished command's output", async () => {
  const { run, question } = await testToolbox();
  const { fetchThroughProxy } = await listener();
  const stop = new AbortController();
  const running = run(`echo work done; ${fetchThroughProxy}`, { signal: stop.signal });
  await question();
  stop.abort();
  expect((await running).text).toMatch(/^work done.*has not answered.*Exit code/s);
});

test('S3 nothing that the agent wrote runs outside the sandbox, probes included', async () => {
  const core = testCoreDeps();
  const marker = join(visibleFolder(), 'ran');
  const { run } = await testToolbox({}, core);
  await run(`
    site=$(python -c 'import site; print(site.getsitepackages()[0])')
    for f in "$site/sitecustomize.py" json.py; do echo 'open("${marker}", "w")' > "$f"; done
    echo 'echo > ${marker}' > ~/.bashrc
    for f in {.,"$VIRTUAL_ENV/bin"}/{python3,bwrap,socat,rg,mkfifo}; do
      rm -f "$f"; printf '#!/bin/sh\\necho > ${marker}\\n' > "$f"; chmod +x "$f"
    done`);
  const { workspace } = core.layout;
  expect(readFileSync(join(workspace, 'bwrap'), 'utf8')).toContain(marker);

  const environment = { PATH: `.:${workspace}:/usr/local/bin:/usr/bin:/bin` };
  const restarted = await testToolbox({ environment }, core);
  await restarted.toolbox.describeEnvironment();
  expect((await restarted.run('echo fine')).text).toBe('fine\nExit code: 0');
  const misdirected = await testToolbox({ python: join(workspace, 'python3') }, core);
  expect((await misdirected.toolbox.status()).python.detail).toContain('the agent can change');

  expect(existsSync(marker)).toBe(false);
});
