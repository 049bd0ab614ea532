import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { HELLO, setUp } from '../../tests/support/model/remote';
import { ContextOverflow, type ModelMessage, type Reply } from './model';
import type { Wire } from './wires';

const WIRES: Wire[] = ['anthropic', 'chat-completions', 'google', 'responses'];
const READ = { name: 'ReadFile', input: { path: 'Zoë’s "notes" 报告.txt' } };

const photo = sharp({ create: { width: 8, height: 8, channels: 3, background: 'red' } });
const png = await photo.png().toBuffer();
const IMAGE = { mediaType: 'image/png', base64: png.toString('base64') } as const;

function answered({ message }: Reply, result = {}): ModelMessage[] {
  const results = message.calls.map(({ callId, name }) => ({ callId, name, text: 'read' }));
  return [
    HELLO,
    message,
    ...results.map((each) => ({ role: 'tool', isError: false, ...each, ...result }) as const),
  ];
}

describe.each(WIRES)('%s', (wire) => {
  test('streams reasoning, text and calls, and reports token use', async () => {
    const { server, ask, events } = await setUp(wire);
    server.script({ reasoning: 'I should look first.', text: 'Let me read 😀 it.', calls: [READ] });

    const { message, reasoning } = await ask();

    const streamed = (type: string) =>
      events
        .flatMap((event) => (event.type === type && 'text' in event ? event.text : []))
        .join('');
    expect([streamed('reasoning-delta'), reasoning]).toEqual(Array(2).fill('I should look first.'));
    expect([streamed('text-delta'), message.text]).toEqual(Array(2).fill('Let me read 😀 it.'));
    expect(message.calls).toMatchObject([READ]);
    expect(message.usage?.input).toBe(server.requests[0]?.tokens);
  });

  test('sends reasoning back with the results, also after a restart', async () => {
    const { server, ask, open } = await setUp(wire);
    server.script({ reasoning: 'Two files.', calls: [READ, READ] });

    await ask(answered(await ask()), { by: open() });

    expect(server.requests[1]).toMatchObject({ results: ['read', 'read'] });
    expect(server.requests[1]?.messages[1]?.reasoning).toBe('Two files.');
    expect(server.rejections).toEqual([]);
  });

  test.each(WIRES.filter((other) => other !== wire))('C4 takes over from %s', async (other) => {
    const first = await setUp(other);
    first.server.traits.dialect = 'no-index';
    first.server.script({ reasoning: 'Signed elsewhere.', calls: [READ, READ] });
    const { server, ask } = await setUp(wire);

    await ask(answered(await first.ask()));

    expect(server.requests[0]?.results).toEqual(['read', 'read']);
    expect(server.rejections).toEqual([]);
  });

  test('gives an image from a tool to the model as an image', async () => {
    const { server, ask } = await setUp(wire);
    server.script({ calls: [READ, READ] });

    await ask(answered(await ask(), { images: [IMAGE] }));

    expect(server.requests[1]?.images.map(({ bytes }) => bytes)).toEqual([png, png]);
    expect(server.requests[1]?.everything).not.toContain(IMAGE.base64);
  });

  test('C4 goes on with a note where the model takes no images', async () => {
    const { server, ask, events } = await setUp(wire);
    server.traits.takesImages = false;
    server.script({ calls: [READ] });
    const messages = answered(await ask(), { images: [IMAGE] });

    await ask(messages);
    await ask(messages);

    expect(server.requests[2]?.results[0]).toContain('did not accept it');
    expect(server.rejections).toHaveLength(1);
    expect(events.filter(({ type }) => type === 'note')).toHaveLength(1);
  });

  test('sends empty and half-cut texts in a form that is accepted', async () => {
    const { server, ask } = await setUp(wire);
    server.script({ text: '\n\n', calls: [{ name: 'ReadFile', input: '{"path": "unfinis' }] });
    const reply = await ask();

    await ask([...answered(reply, { text: '', isError: true }), { role: 'user', text: 'a\ud83d' }]);

    // Gemini sends arguments as an object, never as text.
    if (wire !== 'google') expect(reply.message.calls[0]?.input).toBe('{"path": "unfinis');
    expect(server.requests[1]?.prompt).toBe('a\ufffd');
    expect(server.rejections).toEqual([]);
  });

  test.each([
    ['529', { status: 529, message: 'Overloaded' }],
    ['500', { status: 500, message: 'Oops' }],
    ['a dead socket', { text: 'Half', fault: 'cut' }],
    ['a stream that just ends', { text: 'Half', fault: 'end' }],
    ['an error inside the stream', { text: 'Half', fault: 'overloaded' }],
  ] as const)('tries again after %s', async (_, fault) => {
    const { server, ask, events } = await setUp(wire);
    server.script(fault, 'Whole');

    expect((await ask()).message.text).toBe('Whole');
    expect(events.filter(({ type }) => type === 'waiting')).toHaveLength(1);
  });

  test('S1 names a refused key as the cause, without quoting it', async () => {
    const { server, ask } = await setUp(wire, { apiKey: 'sk-mistyped' });

    await expect(ask()).rejects.toThrow(/did not accept the API key.*provided: \[key\]/);
    expect(server.rejections).toHaveLength(1);
  });

  test('reports a full context as such, and expects less room from then on', async () => {
    const { server, remote, ask } = await setUp(wire);
    server.traits.contextTokens = 100;

    await expect(ask([{ role: 'user', text: 'x'.repeat(3000) }])).rejects.toThrow(ContextOverflow);
    expect(remote.contextTokens).toBeLessThan(1000);
  });

  test('reports a reply that ran into the output limit', async () => {
    const { server, ask } = await setUp(wire);
    server.script({ text: 'And then', truncated: true });

    expect((await ask()).finish).toBe('output-limit');
  });
});

describe('OpenAI-compatible servers', () => {
  test.each(['no-index', 'no-id', 'same-index', 'late-name', 'fresh-ids'] as const)(
    'tool calls streamed with %s work',
    async (dialect) => {
      const { server, ask } = await setUp('chat-completions');
      const calls = [READ, { name: 'ReadFile', input: { path: 'b' } }];
      server.traits.dialect = dialect;
      server.script({ calls });

      const reply = await ask();
      await ask(answered(reply));

      expect(reply.message.calls).toMatchObject(calls);
      expect(server.rejections).toEqual([]);
    },
  );

  test.each(['required', 'details', 'signed', 'renamed'] as const)(
    'reasoning that is %s comes back after a restart',
    async (reasoning) => {
      const { server, ask, open } = await setUp('chat-completions');
      server.traits.reasoning = reasoning;
      server.script({ reasoning: 'A thought in several pieces.', calls: [READ] });

      await ask(answered(await ask()), { by: open() });

      expect(server.requests[1]?.messages[1]?.reasoning).toBe('A thought in several pieces.');
      expect(server.rejections).toEqual([]);
    },
  );

  test.each([
    ['wants reasoning where there was none', { reasoning: 'required' }, ''],
    ['refuses its own reasoning', { reasoning: 'refused' }, 'Hm.'],
    ['takes no user message after a tool result', { userAfterTool: false }, ''],
  ])('one that %s has to say so only once', async (_, traits, reasoning) => {
    const { server, ask } = await setUp('chat-completions');
    Object.assign(server.traits, traits);
    server.script({ reasoning, calls: [READ] });
    const messages = [...answered(await ask()), HELLO];

    await ask(messages);
    await ask(messages);

    expect(server.requests).toHaveLength(3);
    expect(server.rejections).toHaveLength(1);
  });

  test.each([true, false])("Anthropic's models are cached if the gateway can: %s", async (can) => {
    const { server, ask } = await setUp('chat-completions', { model: 'anthropic/claude' });
    server.traits.cachesOnRequest = can;

    await ask();
    await ask();

    expect(server.requests.map(({ body }) => 'cache_control' in body)).toEqual([can, can]);
    expect(server.rejections).toHaveLength(can ? 0 : 1);
  });
});

describe('Anthropic', () => {
  test('marks the system prompt and the ends of the last two requests for caching', async () => {
    const { server, ask } = await setUp('anthropic');
    server.script({ calls: [READ] });

    const { message } = await ask(answered(await ask()));

    const cached = { cache_control: { type: 'ephemeral' } };
    expect(server.requests[1]?.body).toMatchObject({
      system: [cached],
      messages: [{ content: [cached] }, {}, { content: [cached] }],
    });
    expect(message.usage?.cached).toBeGreaterThan(0);
  });

  test('stops asking a model for thinking that it does not have', async () => {
    const { server, ask } = await setUp('anthropic');
    server.traits.adaptiveThinking = false;

    await ask();
    await ask();

    expect(server.rejections).toHaveLength(1);
  });

  test('C4 drops thinking that a changed system prompt has made invalid', async () => {
    const { server, ask } = await setUp('anthropic');
    server.script({ reasoning: 'Under the old prompt.', calls: [READ] });

    await ask(answered(await ask()), { system: 'AGENTS.md has changed.' });

    expect(server.requests[1]?.messages[1]).toMatchObject({ reasoning: undefined, calls: [{}] });
  });

  test('keeps only as many of the newest images as one request can carry', async () => {
    const { server, ask } = await setUp('anthropic');
    server.script({ calls: Array<typeof READ>(60).fill(READ) });

    await ask(answered(await ask(), { images: [IMAGE] }));

    expect(server.requests[1]?.images).toHaveLength(50);
    expect(server.requests[1]?.results[0]).toContain('Read it again');
  });
});

describe('the size of the context', () => {
  async function prepared(wire: Wire, traits: object, config = {}) {
    const made = await setUp(wire, config);
    Object.assign(made.server.traits, traits);
    await made.remote.prepare({ signal: new AbortController().signal, onEvent: () => {} });
    return made;
  }
  const OLLAMA = { posesAs: 'Ollama', contextTokens: 4096, halvesPrompts: true };

  test.each([
    [{ posesAs: 'Anthropic', contextTokens: 750_000 }, { provider: 'anthropic' }, 750_000],
    [{}, { provider: 'anthropic', model: 'claude-sonnet-5-5' }, 1_000_000],
    [{}, { model: 'gpt-5.5' }, 1_000_000],
    [{}, { model: 'gpt-5.5', contextTokens: 50_000 }, 50_000],
    [{ posesAs: 'llama.cpp', contextTokens: 8192 }, { model: 'gpt-5.5' }, 8192],
    [{}, { provider: 'openai-compatible' }, 64_000],
  ])("is the server's, or else the table's: %j %j", async (traits, config, size) => {
    const { remote } = await prepared('chat-completions', traits, config);
    expect(remote.contextTokens).toBe(size);
  });

  test('C4 a prompt that was cut to half of it is told from one that is as long', async () => {
    const { server, ask } = await prepared('chat-completions', OLLAMA);
    const saying = (chars: number) => ask([{ role: 'user', text: 'x'.repeat(chars) }]);
    await saying(4);
    const half = 4 * (2050 - server.requests[0]!.tokens + 1);

    expect((await saying(half)).message.usage?.input).toBe(2050);
    await expect(saying(17_000)).rejects.toThrow(ContextOverflow);
  });

  test('another server is asked once for a prompt that has that length by chance', async () => {
    const { server, ask } = await prepared('anthropic', {});
    const saying = (chars: number) => ask([{ role: 'user', text: 'x'.repeat(chars) }]);
    await saying(4);
    await saying(4 * (2050 - server.requests[0]!.tokens + 1));

    expect(server.requests.slice(1)).toMatchObject([{ tokens: 2050 }]);
  });

  test('is not thought full when tools are switched off within a run', async () => {
    const { server, ask } = await prepared('chat-completions', {
      ...OLLAMA,
      contextTokens: 32_768,
    });
    const toolOf = (name: string) => ({
      name,
      description: 'x'.repeat(6000),
      parameters: { type: 'object' },
    });
    server.script({ calls: [READ] }, 'Done');
    const first = await ask([HELLO], { tools: [toolOf('ReadFile'), toolOf('crm__find')] });

    expect((await ask(answered(first), { tools: [toolOf('ReadFile')] })).message.text).toBe('Done');
  });
});
