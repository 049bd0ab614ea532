import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { getRequestListener } from '@hono/node-server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../../tests/support/core-deps';
import { awkward, everything, filesystem } from '../../../tests/support/mcp-servers';
import { testToolbox, writeTo } from '../../../tests/support/toolbox';
import { startSite } from '../../../tests/support/web-site';
import { declarationOf } from './declaration';

/** Resolves when no server is still starting. With `answer`, every question gets it. */
async function withServers(mcpServers: object, answer?: 'once', environment = {}) {
  const box = await testToolbox({ environment });
  const { approvals, mcpServers: servers } = box.toolbox;
  writeFileSync(box.layout.mcpServers, JSON.stringify({ mcpServers }));
  if (answer)
    approvals.changed.on(() =>
      approvals.pending().forEach(({ id }) => approvals.answer(id, answer)),
    );
  const statuses = async () => (await servers.list()).servers;
  const settled = async () => {
    await expect
      .poll(async () => (await statuses()).map(({ state }) => state))
      .not.toContain('starting');
    return statuses();
  };
  await settled();
  const names = () => box.toolbox.forChats().map(({ name }) => name);
  return { ...box, servers, statuses, settled, names };
}

describe('with the reference servers', () => {
  test('text, pictures, progress and errors come back, and no secret goes out', async () => {
    vi.stubEnv('ANTHROPIC_API_KEY', 'holdall-secret');
    onTestFinished(() => void vi.unstubAllEnvs());
    const all = { ...everything(), env: { OWN_KEY: 'its-own' } };
    const { call, at } = await withServers({ all }, 'once');

    expect(await call('all__echo', { message: 'Hi' })).toEqual({
      text: 'Echo: Hi',
      isError: false,
    });
    const picture = await call('all__get-tiny-image', {});
    expect(picture.images).toHaveLength(1);
    expect(statSync(at('downloads/get-tiny-image.png')).size).toBeGreaterThan(0);
    let output = '';
    const onOutput = (text: string) => (output += text);
    await call('all__trigger-long-running-operation', { duration: 0.3, steps: 3 }, { onOutput });
    expect(output).toContain('1 of 3\n');
    expect(await call('all__get-sum', { a: 'one' })).toMatchObject({ isError: true });
    const { text } = await call('all__get-env', {});
    expect(text).toContain('its-own');
    expect(text).not.toContain('holdall-secret');
  });

  test('each call asks, "always" covers that tool alone, and a tool can be switched off', async () => {
    const folder = scratchFolder();
    const path = writeTo(`${folder}/note.txt`, 'Buy milk');
    const { toolbox, call, question, servers, statuses, names } = await withServers({
      files: { ...filesystem(folder), alwaysAllow: ['write_file'] },
    });
    const asking = async (name: string, input: object, decision: 'always' | 'deny') => {
      const result = call(name, input);
      const { id, detail } = await question();
      expect(JSON.parse(detail)).toEqual(input);
      toolbox.approvals.answer(id, decision);
      return (await result).text;
    };
    expect(await asking('files__read_text_file', { path }, 'always')).toBe('Buy milk');
    expect((await call('files__read_text_file', { path })).text).toBe('Buy milk');
    expect(await asking('files__write_file', { path, content: '' }, 'deny')).toContain('denied');
    expect(readFileSync(path, 'utf8')).toBe('Buy milk');
    const overMcp = await call('files__read_text_file', { path }, { conversationId: undefined });
    expect(overMcp.text).toContain('There is no tool');

    await servers.change('files', { tool: { name: 'write_file', isOn: false } });
    expect(names()).not.toContain('files__write_file');
    const [{ tools = [] } = {}] = await statuses();
    expect(tools.filter(({ isAlways }) => isAlways)).toMatchObject([{ name: 'read_text_file' }]);
    expect(tools.every(({ tokens }) => tokens > 20)).toBe(true);

    await servers.remove('files');
    await servers.add(JSON.stringify({ files: filesystem(folder) }));
    await expect.poll(names).toContain('files__write_file');
    expect(await asking('files__read_text_file', { path }, 'deny')).toContain('denied');
  });

  test('variables in the settings are filled in, but not those of Holdall itself', async () => {
    const using = (env: object) => ({ ...everything(), env });
    const { call, statuses } = await withServers(
      {
        all: using({ A: '${NOTES_KEY}', B: 'at ${env:NOTES_KEY}', C: '${UNSET:-usual}' }),
        unset: { url: '${UNSET}/mcp' },
        asking: using({ A: '${input:api-key}' }),
        own: using({ A: '${HOLDALL_TOKEN}' }),
      },
      'once',
      { NOTES_KEY: 'k"1', HOLDALL_TOKEN: 'secret' },
    );
    const seen = JSON.parse((await call('all__get-env', {})).text);
    expect(seen).toMatchObject({ A: 'k"1', B: 'at k"1', C: 'usual' });
    expect((await statuses()).slice(1).map(({ lastError }) => lastError)).toEqual([
      expect.stringContaining('${UNSET} is not set'),
      expect.stringContaining('${input:api-key} is not set'),
      expect.stringContaining('is not passed on'),
    ]);
  });

  test.each([
    ['streamableHttp', 'mcp'],
    ['sse', 'sse'],
  ])('%s is found without a type, and carries on after a restart', async (kind, path) => {
    const { port, close } = await startSite({});
    close();
    const start = async () => {
      const { command, args } = everything(kind);
      const child = spawn(command, args, { env: { PORT: String(port) } });
      onTestFinished(() => void child.kill());
      await new Promise((resolve) =>
        child.stderr.on('data', (said) => String(said).includes(String(port)) && resolve(said)),
      );
      return child;
    };
    const first = await start();
    const { call, statuses } = await withServers(
      { web: { url: `http://127.0.0.1:${port}/${path}` } },
      'once',
    );
    expect((await call('web__echo', { message: '1' })).text).toBe('Echo: 1');
    first.kill('SIGKILL');
    await once(first, 'exit');
    if (kind === 'sse') await expect.poll(statuses).toMatchObject([{ state: 'failed' }]);
    expect((await call('web__echo', { message: '2' })).text).toMatch(/"web" failed: .*/);
    await start();
    expect((await call('web__echo', { message: '3' })).text).toBe('Echo: 3');
  });
});

test('a server of the 2026-07-28 revision alone is reached on both transports', async () => {
  const create = () => {
    const server = new McpServer({ name: 'new', version: '1' });
    server.registerTool('hello', {}, () => ({ content: [{ type: 'text', text: 'Hello' }] }));
    return server;
  };
  const { fetch } = createMcpHandler(create, { legacy: 'reject' });
  const guarded = (request: Request) =>
    request.headers.get('X-Key') === 'k' ? fetch(request) : new Response(null, { status: 401 });
  const site = await startSite({
    '/': getRequestListener(guarded, { overrideGlobalObjects: false }),
  });
  onTestFinished(site.close);
  const { call, statuses } = await withServers(
    {
      web: { url: site.url, headers: { 'X-Key': 'k' } },
      local: awkward('--modern'),
      keyless: { url: site.url },
    },
    'once',
  );
  expect((await call('web__hello', {})).text).toBe('Hello');
  expect((await call('local__pid', {})).text).toMatch(/^\d+$/);
  expect((await statuses())[2]?.lastError).toContain('wants a key');
});

describe('an awkward server', () => {
  test('has its paged and changing list followed, and its long answer cut', async () => {
    const { call, names } = await withServers({ odd: awkward() }, 'once');
    expect(names().filter((name) => name.startsWith('odd__'))).toHaveLength(7);
    await call('odd__grow', {});
    await expect.poll(() => names().at(-1)).toMatch(/^odd__new_tool_+[\da-f]{6}$/);
    expect((await call(names().at(-1)!, {})).text).toBe('Grown');
    expect(await call('odd__fail', {})).toEqual({ text: 'No such row', isError: true });
    expect((await call('odd__flood', {})).text).toContain('For the whole output, use ReadFile');
  });

  test('is told of Stop, is started again after dying, and ends with Holdall', async () => {
    const { toolbox, call, statuses } = await withServers({ odd: awkward() }, 'once');
    const stop = new AbortController();
    const started = vi.fn();
    const hanging = call('odd__hang', {}, { signal: stop.signal, onStart: started });
    await expect.poll(() => started).toHaveBeenCalled();
    await call('odd__pid', {});
    stop.abort();
    expect((await hanging).text).toContain('Stopped');
    await expect.poll(async () => (await call('odd__cancelled', {})).text).toBe('1');

    expect((await call('odd__die', {})).text).toBe('The MCP server "odd" failed: it has stopped');
    expect(await statuses()).toMatchObject([
      { state: 'failed', lastError: expect.stringContaining('cheese') },
    ]);
    const pid = Number((await call('odd__pid', {})).text);
    await toolbox.close();
    await expect.poll(() => statSync(`/proc/${pid}`, { throwIfNoEntry: false })).toBeUndefined();
  });

  test('has a large file saved and its data passed on, and is started again when hung @soak', async () => {
    const odd = { ...awkward('--more'), timeoutSeconds: 8 };
    const { call, at } = await withServers({ odd }, 'once');
    const said = async (tool: string) => (await call(`odd__${tool}`, {})).text;
    await said('large');
    expect(statSync(at('downloads/big.bin')).size).toBe(9e6);
    expect(await said('data')).toBe('Found 1 row\n{"rows":[{"id":7}]}');
    expect(await said('twice')).toBe('{ "id": 7 }');

    const before = await said('pid');
    expect(await said('freeze')).toContain('silent for 8 s');
    expect(await said('pid')).toMatch(/^\d+$/);
    expect(statSync(`/proc/${before}`, { throwIfNoEntry: false })).toBeUndefined();
  });

  test('that is silent, missing or misdescribed fails alone, with its cause', async () => {
    const { statuses, toolbox, layout, settled, put } = await withServers({
      silent: { command: 'sleep', args: [600], timeoutSeconds: 0.2 },
      missing: { command: 'no-such-program' },
      vague: { args: [] },
      resting: { command: 'no-such-program', disabled: true },
    });
    expect((await statuses()).map(({ state, lastError }) => lastError ?? state)).toEqual([
      'It was silent for 0.2 s',
      'Its command or folder was not found',
      'It needs a "command" or a "url"',
      'off',
    ]);
    const planted = { command: process.execPath, args: [put('server.js', '')] };
    await toolbox.mcpServers.add(JSON.stringify({ planted }));
    expect((await settled()).at(-1)?.lastError, 'S3').toContain(`can change ${layout.workspace}`);
  });
});

describe('mcp.json', () => {
  const entry = '"a": { "command": "x", "disabled": true, "note": "kept" }';

  test.each([
    `{"mcpServers": {${entry}}, "theme": "dark"}`,
    `\ufeff{\r\n\t"servers": {${entry},} // from an editor\r\n}`,
    `{${entry}}`,
    `${entry},`,
  ])('takes %j', async (text) => {
    const { servers, layout } = await withServers({});
    await servers.add(text);
    expect(JSON.parse(readFileSync(layout.mcpServers, 'utf8'))).toEqual({
      mcpServers: JSON.parse(`{${entry}}`),
    });
    expect(statSync(layout.mcpServers).mode & 0o777).toBe(0o600);
    await expect(servers.add(text)).rejects.toThrow('"a" is here already');
  });

  test('is reported when broken, and never overwritten', async () => {
    const { servers, layout } = await withServers({});
    await expect(servers.add('{"command": "npx"}')).rejects.toThrow(
      'does not list servers by name',
    );
    writeFileSync(layout.mcpServers, '{\n"mcpServers": oops');
    expect((await servers.list()).problem).toBe('.agents/mcp.json is not valid JSON: see line 2');
    await expect(servers.add(entry)).rejects.toThrow('.agents/mcp.json');
    expect(readFileSync(layout.mcpServers, 'utf8')).toContain('oops');
  });

  test("is out of the agent's reach", async () => {
    const { call, run, layout } = await withServers({ a: { command: 'secret', disabled: true } });
    const before = readFileSync(layout.mcpServers, 'utf8');
    expect((await call('ReadFile', { path: '../mcp.json' })).isError).toBe(true);
    expect((await run('cat ../mcp.json; echo {} > ../mcp.json')).text).not.toContain('secret');
    expect(readFileSync(layout.mcpServers, 'utf8')).toBe(before);
  });
});

test('every tool gets a name and a schema that all providers take', () => {
  const pairs = [
    ['a', 'b__c'],
    ['a__b', 'c'],
    ['a', 'b.c'],
    ['a', 'b_c'],
    ['1 ü', '查'],
    ['1 ü', '找'],
    ['s'.repeat(70), 't'.repeat(70)],
  ];
  const inputSchema = {
    type: 'object',
    anyOf: [{ properties: { ids: { type: 'array' } } }],
  } as const;
  const declared = pairs.map(([server, name]) =>
    declarationOf(server!, { name: name!, inputSchema }),
  );
  expect(new Set(declared.map(({ name }) => name)).size).toBe(pairs.length);
  for (const { name } of declared) expect(name).toMatch(/^[a-zA-Z][\w-]{0,63}$/);
  expect(declared[0]?.inputSchema).toEqual({
    type: 'object',
    properties: { ids: { type: 'array', items: {} } },
  });
});
