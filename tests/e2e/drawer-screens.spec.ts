import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import sharp from 'sharp';
import { ask, writeTree } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { SCREENS } from '../support/chromium';
import { pdfOf } from '../support/documents';
import { Drawer } from '../support/drawer';
import { silence } from '../support/media';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

const FILES = {
  'data/archive/': '',
  'temp/export.txt': 'an upload that no chat uses',
  'old.log': 'started',
  'notes.md': '# Plan\n\nCompare **each region**, then:\n\n- [x] see [the code](sum.py)\n- [ ] ask',
  'sum.py': 'def total(rows):\n    # In euros.\n    return sum(row["amount"] for row in rows)\n',
  'sales.csv': 'Sales 2026\nregion,orders,revenue\nNorth,1204,48160.00\nSouth,860,31820.50\n',
};

/** A part of each kind of view, which shows once it has loaded. */
const VIEWS = {
  'data/plot.png': 'img',
  'notes.md': 'article li',
  'sales.csv': 'table',
  'paper.pdf': 'canvas',
  'tone.wav': 'audio',
  'model.bin': 'text=No preview',
  'sum.py': '.hljs-keyword',
};

for (const { screen, device, tag } of SCREENS) {
  test.describe(`on a ${screen}`, { tag }, () => {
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
      await expectSoundScreen(page, 'drawer-changes');
      writeFileSync(server.pathOf('sum.py'), `${FILES['sum.py']}\nprint(total([]))\n`);
      await page.getByTestId('undo-turn').click();
      await expect(page.getByTestId('undo-preview')).toBeVisible();
      await expectSoundScreen(page, 'drawer-undo-question');
      await page.getByRole('button', { name: 'Undo anyway' }).click();
      await expect(page.getByTestId('undo-report')).toBeVisible();
      await expectSoundScreen(page, 'drawer-undone');

      const drawer = await Drawer.open(page);
      const close = () =>
        page.getByRole('button', { name: /^(Close file|Back to files)$/ }).click();
      await drawer.item('data').click();
      await drawer.item('data/plot.png').getByRole('button').click();
      await expect(page.getByRole('menu')).toBeVisible();
      await expectSoundScreen(page, 'drawer-tree');
      await page.keyboard.press('Escape');

      // The views are the same at both sizes, so a phone checks only the frame around one.
      for (const [path, part] of Object.entries(VIEWS).slice(device === PHONE ? -1 : 0)) {
        await expect((await drawer.view(path)).locator(part).first()).toBeVisible();
        await expectSoundScreen(page, `viewer-${basename(path)}`);
        await close();
      }
      await drawer.view('sum.py');
      await drawer.append('# more');
      await expectSoundScreen(page, 'drawer-editor');
      await drawer.button('Discard').click();
      await close();

      await drawer.choose('data', 'Move');
      await drawer.answer('data/archive');
      await expect(drawer.dialog('Move data').getByRole('alert')).toBeVisible();
      await expectSoundScreen(page, 'drawer-move');
      await drawer.button('Cancel').click();
      await drawer.button('Trash').click();
      await expect(drawer.button('Restore chart.png')).toBeVisible();
      await expectSoundScreen(page, 'drawer-trash');
      await drawer.button('Close', drawer.dialog(/^Trash/)).click();
      await page.getByRole('button', { name: /in temp\/$/ }).click();
      await expect(drawer.button('Clear unused uploads')).toBeEnabled();
      await expectSoundScreen(page, 'drawer-temp');
    });
  });
}
