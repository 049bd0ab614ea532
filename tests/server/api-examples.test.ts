import { expect, test } from 'vitest';
import type { IssuedToken } from '#protocol/access';
import { shell } from '../support/cli';
import { scratchFolder } from '../support/core-deps';
import { codeBlocks } from '../support/manual';
import { testServer } from '../support/test-server';

/** In the manual, "…" stands for what differs from run to run. */
function patternOf(printed: string) {
  const escape = (text: string) => text.replace(/[^\w\s]/g, '\\$&');
  return new RegExp(`^${printed.split('…').map(escape).join('.+')}$`);
}

test('every curl example in the manual prints what the manual says', async () => {
  const server = await testServer();
  const name = 'Nightly export';
  const { token } = await server.json<IssuedToken>('POST', '/api/tokens', { name });
  const variables = codeBlocks('api.md', 'sh')[0]!.replace('http://127.0.0.1:4653', server.url);
  expect(variables).toContain(server.url);
  const examples = codeBlocks('api.md', 'console').join('').split(/^\$ /m).slice(1);
  expect(examples.length).toBeGreaterThan(10);

  const folder = scratchFolder();
  for (const example of examples) {
    const [command = '', ...printed] = example.trim().split('\n');
    const output = await shell(variables + command, folder, { TOKEN: token, no_proxy: '*' });
    expect.soft(output, command).toMatch(patternOf(printed.join('\n')));
  }
});
