// The three jobs that Holdall is for. The model is scripted, but knows only what its requests hold.
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from '@playwright/test';
import sharp from 'sharp';
import { answers, attach, dragIn, say, writeTree } from '../support/chat';
import { test as base, DESKTOP, expect, PHONE } from '../support/chat-fixtures';
import { attachedPaths, calling, reading } from '../support/model/steps';
import { centsOn, receiptPhoto } from '../support/receipts';

const PYTHON = '/usr/bin/python3';
const JOB_MS = 180_000;

const test = base.extend({
  serverOptions: ({ model, provider }, use) =>
    use({ env: { ...model.env(provider), HOLDALL_PYTHON: PYTHON } }),
});

test.describe.configure({ timeout: 2 * JOB_MS });
test.afterEach(({ model }) => expect(model.rejections).toEqual([]));

async function commission(page: Page, chips: number, text: string) {
  const done = page.locator('[data-testid="chip"][data-state="done"]');
  await expect(done).toHaveCount(chips, { timeout: JOB_MS });
  await say(page, text);
  await expect(answers(page)).not.toHaveAttribute('data-state', 'running', { timeout: JOB_MS });
  await expect(answers(page)).toHaveAttribute('data-state', 'done');
  return answers(page);
}

/** Writes at least `bytes` of orders, no two alike, and gives the revenue of each region. */
function writeOrders(path: string, bytes: number) {
  const regions = ['East', 'North', 'South', 'West'];
  const revenue = regions.map(() => 0);
  writeFileSync(path, 'order,day,region,product,amount\n');
  for (let order = 0; statSync(path).size < bytes;) {
    const rows = Array.from({ length: 20_000 }, () => {
      const region = ++order % regions.length;
      const amount = ((order * 7919) % 997) * (region + 1);
      revenue[region]! += amount;
      const day = `2026-03-${String((order % 28) + 1).padStart(2, '0')}`;
      return `${order},${day},${regions[region]},Canvas holdall size ${order % 7},${amount}\n`;
    });
    writeFileSync(path, rows.join(''), { flag: 'a' });
  }
  return regions.map((region, at) => `${region} ${revenue[at]}`);
}

const chartScript = (path: string, columns: string[]) => `
import pandas as pd
[group, value] = ${JSON.stringify(columns)}
chunks = pd.read_csv(${JSON.stringify(path)}, usecols=[group, value], chunksize=500_000)
totals = sum(chunk.groupby(group)[value].sum() for chunk in chunks)
totals.plot.bar(color="#0000ff").figure.savefig("chart.png")
print("TOTALS", *(f"{name} {total}," for name, total in totals.items()))
`;

const PROJECT = {
  'prices/__init__.py': '',
  'prices/discount.py': 'def discounted(price, percent):\n    return price * percent / 100\n',
  'tests/__init__.py': '',
  'tests/test_discount.py': `import unittest
from prices.discount import discounted

class DiscountTest(unittest.TestCase):
    def test_takes_the_percentage_off(self):
        self.assertEqual(discounted(200, 10), 180)
`,
};

async function invoicePdf(browser: Browser, total: string) {
  const page = await browser.newPage();
  await page.setContent(`<h1>Hotel Alpenblick</h1><p>Two nights. Amount due: ${total}</p>`);
  return page.pdf().finally(() => page.close());
}

const SETTINGS = [
  { provider: 'anthropic', screen: 'desktop', device: DESKTOP, megabytes: 200, tag: ['@soak'] },
  { provider: 'openai-compatible', screen: 'phone', device: PHONE, megabytes: 5, tag: [] },
] as const;

for (const { provider, screen, device, megabytes, tag } of SETTINGS) {
  test.describe(`${provider} on a ${screen}`, { tag }, () => {
    test.use({ provider, ...device });
    test.beforeEach(({ page }) => page.goto('/'));

    test(`a ${megabytes} MB CSV becomes a chart, shown though the model never names it`, async ({
      page,
      server,
      model,
    }) => {
      const orders = join(server.dir, 'orders.csv');
      const revenue = writeOrders(orders, megabytes * 1e6);
      model.script(
        (request) => calling('ReadFile', { path: attachedPaths(request)[0], endLine: 3 }),
        (request) => {
          const [, , region = '', , amount = ''] = request.results[0]!.split(/[,\n]/);
          return calling('RunPython', {
            code: chartScript(attachedPaths(request)[0]!, [region, amount]),
          });
        },
        ({ results: [output = ''] }) => /TOTALS (.*)/.exec(output)?.[1] ?? output,
      );

      await page.getByTestId('attach-input').setInputFiles(orders);
      const answer = await commission(page, 1, 'Chart the revenue by region');

      await expect(answer).toContainText(revenue.join(', '));
      await answer.getByTestId('undo-turn').scrollIntoViewIfNeeded();
      await expect(answer.getByAltText('chart.png')).toHaveJSProperty('naturalWidth', 640);
      const [red, , blue] = (await sharp(server.pathOf('chart.png')).stats()).channels;
      expect(blue!.mean - red!.mean, 'the blue of the bars').toBeGreaterThan(20);
      expect(model.requests[0]?.system).toContain('pandas');
    });

    test("a dropped project's test goes from red to green", async ({ page, server, model }) => {
      const project = writeTree(join(server.dir, 'shop'), PROJECT);
      const passes = (cwd: string) => spawnSync(PYTHON, ['-Bm', 'unittest'], { cwd }).status === 0;
      let folder = '';
      const runTests = () =>
        calling('ExecuteCommand', { command: 'python3 -m unittest', workingDirectory: folder });
      model.script(
        (request) => {
          [folder = ''] = attachedPaths(request);
          return runTests();
        },
        () => calling('SearchFiles', { pattern: 'def discounted', path: folder }),
        ({ results: [found = ''] }) =>
          calling('EditFile', {
            path: /\S+\.py/.exec(found)?.[0],
            oldText: 'price * percent',
            newText: 'price * (100 - percent)',
          }),
        runTests,
        ({ results: [output = ''] }) => (/^OK$/m.test(output) ? 'The test passes.' : output),
      );
      expect(passes(project)).toBe(false);

      const drop = await dragIn(page, project);
      await drop();
      const answer = await commission(page, 1, 'Fix the failing test');

      await expect(answer).toContainText('The test passes.');
      expect(model.requests[1]?.results[0]).toContain('20.0 != 180');
      expect(passes(server.pathOf('temp/shop'))).toBe(true);
      await expect(answer.getByTestId('undo-turn')).toBeVisible();
    });

    test('receipt photos and a PDF become a table', async ({ page, browser, server, model }) => {
      model.script(
        (request) => reading(attachedPaths(request)),
        async (request) => {
          const cents = await Promise.all(request.images.map(({ bytes }) => centsOn(bytes)));
          const due = /Amount due: ([\d.]+)/.exec(request.results.join())?.[1];
          const totals = [...cents.map((each) => (each / 100).toFixed(2)), due];
          const rows = attachedPaths(request).map((path, at) => `${path},${totals[at]}\n`);
          return {
            text: `| File | Total |\n|---|---|\n${rows.join('').replaceAll(',', '|')}`,
            ...calling('WriteFile', { path: 'expenses.csv', content: rows.join('') }),
          };
        },
        'Saved as expenses.csv.',
      );

      await attach(page, {
        'bakery.jpg': await receiptPhoto(1250),
        'taxi.jpg': await receiptPhoto(4380),
        'hotel.pdf': await invoicePdf(browser, '218.40'),
      });
      const answer = await commission(page, 3, 'Make a table of these expenses');

      await expect(answer.getByRole('row')).toHaveText([/Total/, /12.50/, /43.80/, /218.40/]);
      expect(readFileSync(server.pathOf('expenses.csv'), 'utf8')).toBe(
        'temp/bakery.jpg,12.50\ntemp/taxi.jpg,43.80\ntemp/hotel.pdf,218.40\n',
      );
      const seen = await sharp(model.requests[1]?.images[0]?.bytes).metadata();
      expect(seen).toMatchObject({ width: 1176, height: 1568 });
    });
  });
}
