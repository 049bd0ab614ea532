import { writeFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import sharp from 'sharp';
import { ask, writeTree } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { pdfOf } from '../support/documents';
import { Drawer } from '../support/drawer';
import { silence } from '../support/media';
import { calling } from '../support/model/steps';

const VIEWER = '[data-testid=viewer]';
const DIALOG = '[role=dialog][aria-labelledby]';
const FILES = {
  'data/archive/': '',
  'temp/export.txt': 'an upload that no chat uses',
  'old.log': 'started',
  'notes.md': '# Plan\n\nCompare **each region**, then:\n\n- [x] see [the code](sum.py)\n- [ ] ask',
  'sum.py': 'def total(rows):\n    # In euros.\n    return sum(row["amount"] for row in rows)\n',
  'sales.csv': 'Sales 2026\nregion,orders,revenue\nNorth,1204,48160.00\nSouth,860,31820.50\n',
};

/** Checks the page as it is, in both themes. */
async function expectSound(page: Page, screen: string, within = 'body') {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const axe = new AxeBuilder({ page })
      .include(within)
      .setLegacyMode()
      .options({ resultTypes: ['violations'] });
    // Only colours differ between the themes.
    if (colorScheme === 'dark') axe.withRules('color-contrast');
    const serious = (await axe.analyze()).violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .map(({ id, nodes }) => [id, nodes.map(({ html }) => html)]);
    expect.soft(serious, `${screen}, ${colorScheme}`).toEqual([]);
  }
}

for (const [name, device] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test.describe(`on a ${name}`, () => {
    test.use(device);

    test("axe finds nothing serious in a turn's changes, the drawer, the viewer or a dialog", async ({
      page,
      model,
      server,
    }) => {
      const create = { width: 480, height: 200, channels: 3, background: 'teal' } as const;
      writeTree(server.layout.workspace, FILES);
      writeFileSync(server.pathOf('data/plot.png'), await sharp({ create }).png().toBuffer());
      writeFileSync(server.pathOf('paper.pdf'), pdfOf([['First page'], ['Second page']]));
      writeFileSync(server.pathOf('tone.wav'), silence(1));
      writeFileSync(server.pathOf('model.bin'), Buffer.alloc(2000));
      const command = 'cp data/plot.png chart.png; rm old.log; sed -i s/euros/cents/ sum.py';
      model.script(calling('ExecuteCommand', { command }), 'I drew `chart.png`.');

      await page.goto('/');
      await ask(page, 'Draw it');
      await page.getByRole('button', { name: 'Changes to sum.py' }).click();
      await expect(page.locator('ins')).toContainText('cents');
      await expectSound(page, 'changes');
      writeFileSync(server.pathOf('sum.py'), `${FILES['sum.py']}\nprint(total([]))\n`);
      await page.getByTestId('undo-turn').click();
      await expect(page.getByTestId('undo-report')).toBeVisible();
      await expectSound(page, 'undone', '[data-testid=turn-changes]');

      const drawer = await Drawer.open(page);
      const close = () =>
        page.getByRole('button', { name: /^(Close file|Back to files)$/ }).click();
      await drawer.item('data').click();
      await drawer.item('data/plot.png').getByRole('button').click();
      await expect(page.getByRole('menu')).toBeVisible();
      await expectSound(page, 'tree');
      await page.keyboard.press('Escape');

      for (const [path, part] of Object.entries({
        'data/plot.png': 'img',
        'notes.md': 'article li',
        'sales.csv': 'table',
        'paper.pdf': 'canvas',
        'tone.wav': 'audio',
        'model.bin': 'text=No preview',
        'sum.py': '.hljs-keyword',
      })) {
        await expect((await drawer.view(path)).locator(part).first()).toBeVisible();
        await expectSound(page, path, VIEWER);
        await close();
      }
      await drawer.view('sum.py');
      await drawer.append('# more');
      await expectSound(page, 'editor', VIEWER);
      await drawer.button('Discard').click();
      await close();

      await drawer.choose('data', 'Move');
      await drawer.answer('data/archive');
      await expect(drawer.dialog('Move data').getByRole('alert')).toBeVisible();
      await expectSound(page, 'move', DIALOG);
      await drawer.button('Cancel').click();
      await drawer.button('Trash').click();
      await expect(drawer.button('Restore chart.png')).toBeVisible();
      await expectSound(page, 'trash', DIALOG);
      await drawer.button('Close', drawer.dialog(/^Trash/)).click();
      await page.getByRole('button', { name: /in temp\/$/ }).click();
      await expect(drawer.button('Clear unused uploads')).toBeEnabled();
      await expectSound(page, 'temp', DIALOG);
    });
  });
}
