// These install what is committed, as someone who has only the repository's address would.
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test as base, type Page } from '@playwright/test';
import { shell } from '../support/cli';
import { manualLine } from '../support/manual';
import { ScriptedModel } from '../support/model/server';
import { REPOSITORY, ServerProcess, type ServerOptions } from '../support/server';
import { doMainJob } from './main-job';

const USER_ENVIRONMENT = {
  // `npm run` has put this checkout's tools on the path.
  PATH: process.env.PATH?.replace(/[^:]*node_modules[^:]*:/g, ''),
  // Nothing may need compiling.
  CC: 'false',
  CXX: 'false',
};

interface Fixtures {
  home: string;
  model: ScriptedModel;
  start: (options: ServerOptions) => Promise<ServerProcess>;
}

/* eslint-disable no-empty-pattern -- Playwright reads dependencies from the pattern. */
const test = base.extend<Fixtures>({
  home: async ({}, use) => {
    const home = realpathSync(mkdtempSync(join(tmpdir(), 'holdall-install-')));
    await use(home);
    rmSync(home, { recursive: true, force: true });
  },
  model: async ({}, use) => {
    const model = await ScriptedModel.start();
    await use(model);
    await model.close();
  },
  start: async ({ home, model }, use) => {
    const servers: ServerProcess[] = [];
    const env = { ...USER_ENVIRONMENT, ...model.env(), HOLDALL_TOKEN: undefined };
    await use((options) => {
      servers.push(new ServerProcess({ dir: join(home, 'data'), env, ...options }));
      return servers.at(-1)!.start();
    });
    for (const server of servers) await server.dispose();
  },
});
/* eslint-enable no-empty-pattern */

const url = pathToFileURL(REPOSITORY).href.replace(/\/$/, '');

const type = (line: string, cwd: string, env = {}) =>
  shell(line, cwd, { ...USER_ENVIRONMENT, ...env });
const command = (text: string) => manualLine('configuration.md', text);

async function clone(home: string) {
  await type(`git clone ${url} holdall`, home);
  return join(home, 'holdall');
}

async function useInstalled(page: Page, { home, model, start }: Fixtures) {
  const holdall = join(home, 'global/bin/holdall');
  expect(await type(`${holdall} --version`, home)).toMatch(/^\d+\.\d+\.\d+$/);
  expect(await type(`${holdall} doctor`, home)).toMatch(/^ok +Sandbox/);
  const server = await start({ command: [holdall] });
  await doMainJob(page, server, model);
  expect(await server.stop()).toBe(0);
}

function edit(path: string, from: string, to: string) {
  const text = readFileSync(path, 'utf8');
  expect(text).toContain(from);
  writeFileSync(path, text.replace(from, to));
}

test('a fresh clone starts, and develops, with one command', async ({
  page,
  home,
  model,
  start,
}) => {
  const checkout = await clone(home);
  const npm = (...words: string[]) => ['npm', '--prefix', checkout, ...words, '--'];

  await test.step('npm start installs, builds and does the main job', async () => {
    const server = await start({ command: npm('start'), dir: checkout });
    await doMainJob(page, server, model);
    expect(await server.stop()).toBe(0);
    expect(await type('git status --porcelain', checkout)).toBe('');
  });

  await test.step('a second start installs and builds nothing', async () => {
    const server = await start({ command: npm('start'), dir: checkout });
    expect(server.output).not.toMatch(/installing|building|setting up/);
    await server.stop();
  });

  await test.step('npm run dev swaps a component in place, and restarts the server', async () => {
    const server = await start({ command: npm('run', 'dev') });
    await page.goto(server.link);
    await expect(page.getByTestId('composer')).toBeEditable();
    await page.evaluate(() => Object.assign(self, { isSamePage: true }));

    const zone = join(checkout, 'src/lib/attachments/DropZone.svelte');
    edit(zone, '</script>', '</script>\n<p>Swapped in</p>');
    await expect(page.getByText('Swapped in')).toBeAttached();
    edit(join(checkout, 'server/transport/routes/session.ts'), "status: 'ok'", "status: 'new'");
    const health = async () =>
      (await page.request.get(new URL('/api/health', page.url()).href)).text();
    await expect.poll(health).toContain('"new"');
    expect(await page.evaluate(() => 'isSamePage' in self)).toBe(true);

    await server.stop();
    await expect(fetch(server.url)).rejects.toThrow();
  });
});

test('the tarball does the main job, with the checkout gone', async ({
  page,
  home,
  model,
  start,
}) => {
  const checkout = await clone(home);
  await type(command('npm pack'), checkout);
  await type(command('.tgz'), checkout, { npm_config_prefix: join(home, 'global') });
  rmSync(checkout, { recursive: true });
  await useInstalled(page, { home, model, start });
});

test('a Git URL does the main job', async ({ page, home, model, start }) => {
  const line = command('git+').replace(/git\+\S+/, `git+${url}`);
  await type(line, home, { npm_config_prefix: join(home, 'global') });
  await useInstalled(page, { home, model, start });
});
