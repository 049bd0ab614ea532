// Every file and listener that a command is pointed at here is made by the test itself.
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder, testCoreDeps } from '../../tests/support/core-deps';
import { testToolbox, writeTo } from '../../tests/support/toolbox';

/** Outside /tmp, which the sandbox hides wholesale, so that each rule is tested by itself. */
function visibleFolder() {
  const parent = join(import.meta.dirname, '../../../test-results');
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
