// Each released app, as it is installed on a device, meets today's server.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MiB } from '#protocol/limits';
import { answers, attach } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { waitUntilCached } from '../support/pwa';
import { BUILT_SERVER, cleanEnvironment, REPOSITORY } from '../support/server';
import { pick, sha256Of, uploadedNames, writeRandomFile } from '../support/uploads';

const RELEASES = ['69fb1a8', '98f4de9'];

test.use({ serviceWorkers: 'allow' });

/** The build is kept for the next run. */
function build(commit: string) {
  const cwd = join(tmpdir(), `holdall-release-${commit}`);
  const main = join(cwd, 'dist/server/main.js');
  if (!existsSync(main) || !existsSync(join(cwd, 'dist/app'))) {
    mkdirSync(cwd, { recursive: true });
    const env = { ...cleanEnvironment(), REPOSITORY };
    execSync(`git -C "$REPOSITORY" archive ${commit} | tar -x && npm ci`, { cwd, env });
  }
  return [process.execPath, main];
}

for (const commit of RELEASES) {
  test(`the app of ${commit} offers its update, and then sends all that it had queued`, async ({
    profile,
    server,
    link,
    model,
    scratch,
  }) => {
    await server.stop();
    rmSync(join(server.dir, '.agents'), { recursive: true });
    await server.start({ command: build(commit) });
    model.script('The total is 12.', 'Both have come.');
    const page = await profile.open(link.url);
    const composer = page.getByTestId('composer');
    await waitUntilCached(page);
    await page.reload();
    await attach(page, { 'sales.csv': 'month,total\nJan,12\n' });
    await composer.fill('Add up the sales');
    await page.getByTestId('send').click();
    await expect(answers(page)).toContainText(['The total is 12.']);

    const film = writeRandomFile(scratch, 'film.mp4', 12 * MiB);
    const stalled = link.stallAfter(6 * MiB);
    await pick(page, film);
    await stalled;
    link.refuse();
    await attach(page, { 'note.txt': 'A note' });
    await expect(page.locator('[data-testid="chip"][data-saved="true"]')).toHaveCount(2);
    await composer.fill('And these?');
    await page.getByTestId('send-when-ready').click();
    await expect(page.getByTestId('pending-chip')).toHaveCount(2);
    await composer.fill('A draft');
    const hash = await sha256Of(film);
    rmSync(film);

    await server.restart({ command: BUILT_SERVER });
    link.restore();
    await page.getByRole('button', { name: 'Update' }).click();

    await expect(answers(page)).toContainText(['The total is 12.', 'Both have come.']);
    await expect(composer).toHaveValue('A draft');
    expect(uploadedNames(server.layout)).toEqual(['film.mp4', 'note.txt', 'sales.csv']);
    expect(await sha256Of(server.pathOf('temp/film.mp4'))).toBe(hash);
  });
}
