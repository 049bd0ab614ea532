import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../tests/support/core-deps';
import { testToolbox, writeTo } from '../../../tests/support/toolbox';

const manifest = (name: string) => `---\nname: ${name}\ndescription: About ${name}\n---\nSteps`;

test('lists shipped and user skills, and reports a malformed one without failing', async () => {
  const { toolbox, layout, call } = await testToolbox();
  const add = (folder: string, text: string) =>
    writeTo(join(layout.skills, folder, 'SKILL.md'), text);
  add('windows', `\ufeff---\r\nname: windows\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\n`);
  add('bare', '# No front matter');
  add('broken', '---\nname: "broken\n---\n');
  add('terse', '---\nname: terse\n---\n');

  const { skills, problems } = await toolbox.skills.list();

  expect(skills).toMatchObject([
    ...['decks', 'pdfs', 'tabular-data'].map((name) => ({ name, source: 'system' })),
    { name: 'windows', description: 'Two lines', source: 'user' },
    ...['word-files', 'workbooks'].map((name) => ({ name, source: 'system' })),
  ]);
  expect(problems.map(({ path, message }) => `${path}: ${message}`)).toEqual([
    expect.stringMatching(/^.agents\/skills\/bare\/SKILL.md: It must start with a name/),
    expect.stringContaining('not valid YAML'),
    expect.stringContaining('"description" is missing'),
  ]);
  expect((await call('ReadSkill', { name: 'terse' })).text).toContain('is malformed');
  expect((await call('ReadSkill', { name: '../state' })).text).toContain('tabular-data, windows');

  add('tabular-data', manifest('tabular-data'));
  expect(await toolbox.describeEnvironment()).toContain('- tabular-data: About tabular-data');
});

test("reads a linked skill's files and runs its script, but nothing beside them", async () => {
  const { layout, call } = await testToolbox();
  const library = scratchFolder();
  const folder = join(library, 'greet');
  writeTo(join(folder, 'SKILL.md'), manifest('greet'));
  const script = writeTo(join(folder, 'scripts/hello.py'), 'print("hello")');
  symlinkSync(writeTo(join(library, 'private.txt'), 'private'), join(folder, 'link.txt'));
  symlinkSync(folder, join(layout.skills, 'greet'));
  const read = async (path?: string) => (await call('ReadSkill', { name: 'greet', path })).text;

  expect(await read()).toContain(`Steps\n\n[This skill's folder is ${folder}.`);
  expect(await read()).toContain('[Bundled files: scripts/hello.py]');
  expect(await read('scripts/hello.py')).toBe('print("hello")');
  expect(await read('../private.txt')).toBe("Path must be under the skill's folder");
  expect(await read('link.txt')).toBe("Path must be under the skill's folder");
  expect((await call('RunPython', { scriptPath: script })).text).toBe('hello\nExit code: 0');
  expect(readdirSync(layout.workspace)).toEqual([]);
});

test('loads skills as other agents do, and keeps a manual one from the model', async () => {
  const { toolbox, layout, call } = await testToolbox();
  const add = (folder: string, fields: string) =>
    writeTo(join(layout.skills, folder, 'SKILL.md'), `---\n${fields}\n---\nSteps`);
  add('a-main', 'name: PDF Forms\ndescription: Use when: a form\n  is due\nargument-hint: [a] [b]');
  add('a-main copy', 'name: PDF Forms\ndescription: A copy');
  add('deploy', 'description: Ships it\ndisable-model-invocation: true');

  const { skills, problems } = await toolbox.skills.list();

  expect(problems).toEqual([]);
  expect(skills.filter(({ source }) => source === 'user')).toMatchObject([
    { name: 'a-main-copy' },
    { name: 'deploy' },
    { name: 'pdf-forms', description: 'Use when: a form is due' },
  ]);
  expect((await call('ReadSkill', { name: 'a-main' })).text).toContain('Steps');
  expect(await toolbox.describeEnvironment()).not.toContain('Ships it');
  expect((await call('ReadSkill', { name: 'deploy' })).text).toContain('Only the user');
  expect((await call('ReadSkill', { name: 'deploy' }, { isDirect: true })).text).toContain('Steps');
});
