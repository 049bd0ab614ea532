import { ESLint } from 'eslint';
import { expect, test } from 'vitest';
import { REPOSITORY } from './support/server';

const eslint = new ESLint({
  cwd: REPOSITORY,
  ruleFilter: ({ ruleId }) => /^no-restricted-|no-cycles/.test(ruleId),
  // These rules need no types, and the files below do not exist.
  overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
});

async function complaints(filePath: string, module: string) {
  const code = `import '${module}';\nawait import('${module}');`;
  const [result] = await eslint.lintText(code, { filePath });
  return result!.messages.map(({ ruleId }) => ruleId);
}

test.each([
  ['src/lib/protocol/a.ts', '../store/store'],
  ['src/lib/protocol/a.ts', 'node:fs'],
  ['src/lib/store/a.ts', '$lib/sync/engine'],
  ['src/lib/sync/uploads/a.ts', '../../chat/chat.svelte'],
  ['src/lib/sync/a.ts', 'svelte'],
  ['src/lib/chat/a.ts', '../../routes/+layout'],
  ['src/routes/a.ts', '../../server/config'],
  ['server/storage/a.ts', '../workspace/workspace'],
  ['server/workspace/a.ts', '../uploads/uploads'],
  ['server/tools/a.ts', '../agent/agent'],
  ['server/models/a.ts', '../tools/tool'],
  ['server/sandbox/python/a.ts', '../../history/trash'],
  ['src/lib/pwa/a.ts', '$lib/settings/SignIn.svelte'],
  ['src/lib/chat/a.ts', '$lib/shell/Shell.svelte'],
  ['server/transport/a.ts', '../config'],
  ['server/main.ts', '../src/lib/sync/engine'],
])('lint keeps %s from importing %s', async (file, module) => {
  expect(await complaints(file, module)).toEqual(['no-restricted-imports', 'no-restricted-syntax']);
});

test.each([
  ['src/lib/chat/a.ts', '$lib/sync/client'],
  ['server/transport/a.ts', '../agent/agent'],
  ['server/storage/a.ts', '#protocol/errors'],
])('lint lets %s import %s', async (file, module) => {
  expect(await complaints(file, module)).toEqual([]);
});

test('lint names the files of an import cycle', async () => {
  const code = "import type { Workspace } from './workspace';";
  const [result] = await eslint.lintText(code, { filePath: 'server/workspace/path.ts' });
  expect(result!.messages.map(({ message }) => message)).toEqual([
    'An import cycle: server/workspace/path.ts → server/workspace/workspace.ts → server/workspace/path.ts',
  ]);
});
