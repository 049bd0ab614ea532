import { writeFileSync } from 'node:fs';
import { chromium } from '@playwright/test';
import { LAUNCH_OPTIONS, signIn } from '../support/chromium';
import { xlsxOf } from '../support/documents';
import { duration, interleave, timed, times, type Benchmark } from './report';

const SIZES = { short: 1000, long: 100_000 };
const FRAMES = 120;

/** Scrolls two workbooks at the same speed, so that only their length differs. */
export const longSheet: Benchmark = async (scope, rounds) => {
  const server = await scope.server();
  for (const [name, length] of Object.entries(SIZES)) {
    const rows = Array.from({ length }, (_, n) => [
      `Order ${n}`,
      n,
      n % 97,
      'North',
      n / 8,
      'Paid',
    ]);
    writeFileSync(server.pathOf(`${name}.xlsx`), await xlsxOf({ Orders: rows }));
  }
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  scope.defer(() => browser.close());
  const context = await browser.newContext({ serviceWorkers: 'block' });
  await signIn(context, server);
  const page = await context.newPage();
  await page.goto(server.url);
  await page.getByTestId('drawer-toggle').click();

  const open = async (name: keyof typeof SIZES) => {
    await page.getByRole('treeitem', { name: `${name}.xlsx` }).click();
    // The short one would be drawn, and so differ in more than its length.
    await page
      .locator(`[data-testid="viewer"][data-path="${name}.xlsx"]`)
      .getByLabel('Show as text')
      .click({ timeout: 120_000 });
    await page.locator(`table[aria-rowcount="${SIZES[name] + 1}"]`).waitFor({ timeout: 120_000 });
  };
  const frameTime = async (name: keyof typeof SIZES) => {
    await open(name);
    const scroll = () =>
      page.getByLabel('Content').evaluate(async (box, frames) => {
        for (let frame = 0; frame < frames; frame++) {
          box.scrollTop = box.scrollHeight / 2 + 90 * frame;
          await new Promise(requestAnimationFrame);
        }
      }, FRAMES);
    return (await timed(scroll)) / FRAMES;
  };
  const first = await timed(() => open('long'));
  const { short, long } = await interleave(rounds, {
    short: () => frameTime('short'),
    long: () => frameTime('long'),
  });
  return [
    { work: 'Open a workbook of 100,000 rows for the first time', result: duration(first) },
    {
      work: 'A frame while scrolling it, against one of 1,000 rows',
      result: `${times(long / short)} (${duration(long)})`,
      target: '≤ 1.25×',
      isMet: long / short <= 1.25,
    },
  ];
};
