import { describe, expect, test } from 'vitest';
import { defaultWaitSecondsOf, OFFICIAL_BASE_URLS } from '#protocol/model';
import { testCoreDeps } from '../../tests/support/core-deps';
import { testModel } from '../../tests/support/model/test-model';
import { MIGRATIONS } from '../storage/migrations';
import { modelTables } from '../storage/schema/models';
import { Settings } from '../storage/settings';
import { openSqlite } from '../storage/sqlite';
import { Models } from './models';
import { ModelSettings, type ModelEnvironment } from './settings';

const LOCAL = { provider: 'openai', model: 'm', baseUrl: 'http://127.0.0.1:1/v1' } as const;

const settingsWith = (environment: ModelEnvironment = {}) =>
  new ModelSettings(testCoreDeps().settings, environment);

describe('settings', () => {
  test('S1 shows that there is a key, never the key', () => {
    const settings = settingsWith();
    settings.save({ ...LOCAL, apiKey: ' secret\n' });

    expect(settings.current()?.apiKey).toBe('secret');
    expect(settings.list()).toEqual([
      { ...LOCAL, id: expect.any(String), hasKey: true, fromEnvironment: false },
    ]);
  });

  test('S1 keeps the key for another model, and drops it for another base URL', () => {
    const settings = settingsWith();
    settings.save({ ...LOCAL, apiKey: 'secret' });

    settings.save({ ...LOCAL, model: 'other', baseUrl: `${LOCAL.baseUrl}/` });
    expect(settings.current()?.apiKey).toBe('secret');
    settings.save({ ...LOCAL, baseUrl: 'http://127.0.0.1:2/v1' });
    expect(settings.current()?.apiKey).toBe('');
    settings.save(LOCAL);
    expect(settings.current()?.apiKey).toBe('');
  });

  test("S1 a provider's usual variable chooses nothing, and goes to that provider alone", () => {
    const settings = settingsWith({ providerKeys: { openai: 'usual' } });
    expect(settings.current()).toBeUndefined();

    settings.save({ ...LOCAL, baseUrl: OFFICIAL_BASE_URLS.openai });
    expect(settings.current()?.apiKey).toBe('usual');
    settings.save(LOCAL);
    expect(settings.current()?.apiKey).toBe('');
  });

  test('S1 each connection has its own key, and a new one borrows only from its own address', () => {
    const settings = settingsWith();
    settings.save({ ...LOCAL, apiKey: 'work' }, 'a');
    settings.save({ ...LOCAL, apiKey: 'home' }, 'b');

    settings.save({ ...LOCAL, model: 'renamed' }, 'b');
    settings.save(LOCAL, 'c');
    settings.save({ ...LOCAL, baseUrl: 'http://127.0.0.1:2/v1' }, 'd');

    const keys = settings.list().map(({ id }) => settings.current(id)?.apiKey);
    expect(keys).toEqual(['work', 'home', 'work', '']);
    expect(JSON.stringify(settings.list())).not.toMatch(/work|home/);
  });

  test('without an id, a change is one of the default, and the next takes its place', () => {
    const settings = settingsWith();
    const listed = () => settings.list().map(({ id, model }) => `${id} ${model}`);
    settings.save(LOCAL, 'a');
    settings.save(LOCAL, 'b');

    settings.makeDefault('b');
    settings.save({ ...LOCAL, model: 'new' });
    expect(listed()).toEqual(['b new', 'a m']);
    settings.remove();
    expect(listed()).toEqual(['a m']);
    expect(() => settings.makeDefault('b')).toThrow('no such model');
  });

  test.each([
    [JSON.stringify({ ...LOCAL, apiKey: 'secret' }), [{ ...LOCAL, apiKey: 'secret', id: 'first' }]],
    ['null', []],
  ])('the model setting %s of version 1 becomes a list', (value, list) => {
    const database = openSqlite(':memory:');
    database.exec(MIGRATIONS[0]!);
    database.prepare(`INSERT INTO settings VALUES ('model', ?)`).run(value);

    database.exec(modelTables);

    expect(new Settings(database).define('models', undefined).get()).toEqual(list);
  });

  test.each([
    ['http://localhost:11434/v1', true],
    ['http://192.168.1.20:8080/v1', true],
    ['http://[::1]:1234/v1', true],
    ['https://gpu.tail1234.ts.net/v1', true],
    ['https://10.example.com/v1', false],
    ['https://openrouter.ai/api/v1', false],
  ])('%s gets the long wait of a local server: %s', (baseUrl, isLong) => {
    expect(defaultWaitSecondsOf({ baseUrl })).toBe(isLong ? 1800 : 300);
  });

  test('HOLDALL_CONTEXT_TOKENS also holds for a model that is chosen in the app', () => {
    const settings = settingsWith({ contextTokens: 8000 });
    settings.save(LOCAL);
    expect(settings.current()?.contextTokens).toBe(8000);
  });

  test('the environment sets the model for good', () => {
    const settings = settingsWith({
      provider: 'anthropic',
      model: 'm',
      providerKeys: { anthropic: 'k' },
    });

    expect(settings.current()).toMatchObject({
      baseUrl: OFFICIAL_BASE_URLS.anthropic,
      apiKey: 'k',
    });
    expect(() => settings.save(LOCAL)).toThrow('HOLDALL_PROVIDER sets the model');
    settings.save(LOCAL, 'more');
    expect(() => settings.makeDefault('more')).toThrow('HOLDALL_PROVIDER sets the model');
    expect(settings.list().map((each) => each.fromEnvironment)).toEqual([true, false]);
  });

  test.each([
    [{ model: 'm' }, 'HOLDALL_PROVIDER'],
    [{ provider: 'openai' }, 'HOLDALL_MODEL'],
    [{ provider: 'openai-compatible', model: 'm' }, 'HOLDALL_BASE_URL'],
  ] as const)('an incomplete environment %o names what is missing', (environment, variable) => {
    expect(() => settingsWith(environment)).toThrow(variable);
  });

  test.each([
    [{ baseUrl: 'localhost:11434' }, 'must start with http'],
    [{ baseUrl: 'http://me:secret@127.0.0.1/v1' }, 'cannot hold a login'],
    [{ apiKey: 'sk-abc…' }, 'characters that no key has'],
  ])('%o is refused', (mistake, message) => {
    expect(() => settingsWith().save({ ...LOCAL, ...mistake })).toThrow(message);
  });
});

describe.each(['anthropic', 'google', 'openai-compatible'] as const)('trying %s', (provider) => {
  async function setUp() {
    const server = await testModel();
    const choice = { provider, model: server.name, baseUrl: server.baseUrl, apiKey: server.apiKey };
    return { server, choice, models: new Models(settingsWith()) };
  }

  test('the test tells whether the model calls tools, and saves nothing', async () => {
    const { server, choice, models } = await setUp();
    server.script(({ tools: [name = ''] }) => ({ calls: [{ name, input: {} }] }), 'Pong');

    expect(await models.test(choice)).toMatchObject({ callsTools: true });
    expect(await models.test(choice)).toMatchObject({ callsTools: false });
    expect(models.current()).toBeUndefined();
  });

  test('S1 neither a test nor a listing takes the stored key to another address', async () => {
    const { choice, models } = await setUp();
    const other = await testModel();
    models.settings.save(choice);
    const moved = { ...choice, baseUrl: other.baseUrl, apiKey: undefined };

    await expect(models.test(moved)).rejects.toThrow('did not accept the API key');
    await expect(models.list(moved)).rejects.toThrow('did not accept the API key');
    expect(other.rejections.join()).not.toContain(choice.apiKey);
  });

  test('lists the models on offer', async () => {
    const { server, choice, models } = await setUp();

    expect(await models.list(choice)).toEqual([server.name]);
  });
});
