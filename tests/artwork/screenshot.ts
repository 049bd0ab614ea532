// Takes the README's and the manifest's screenshots from the built app: npx tsx tests/artwork/screenshot.ts
// The model's words are scripted and the orders are made up. The upload, Python and chart are real.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect as expectSoon, type Page } from '@playwright/test';
import sharp from 'sharp';
import { answers, attach, say, writeTree } from '../support/chat';
import { PHONE, Profile } from '../support/chromium';
import { ScriptedModel } from '../support/model/server';
import { calling } from '../support/model/steps';
import { startServer } from '../support/server';

const expect = expectSoon.configure({ timeout: 120_000 });

const THOUSAND_ORDERS_BY_MONTH = [14, 13, 16, 17, 20, 22, 21, 19, 24, 27, 36, 32];

const CHART = `import pandas as pd, matplotlib.pyplot as plt
orders = pd.read_csv("temp/orders-2025.csv", parse_dates=["date"])
monthly = orders.groupby(orders.date.dt.strftime("%b"), sort=False).total.sum() / 1e6
axes = monthly.plot.bar(figsize=(6.6, 2.7), color="#0d6e62", width=0.7, rot=0, xlabel="")
axes.set_title("Revenue by month, € million", loc="left")
axes.spines[["top", "right"]].set_visible(False)
plt.tight_layout()
plt.savefig("reports/revenue-by-month.png", dpi=200)
print(f"**{monthly.idxmax()}** was the best month, with €{monthly.max():.1f} million")`;

function orders() {
  const rows = THOUSAND_ORDERS_BY_MONTH.flatMap((thousands, month) =>
    Array.from({ length: thousands * 1000 }, (_, n) => {
      const date = new Date(Date.UTC(2025, month, 1 + (n % 28))).toISOString().slice(0, 10);
      return `${date},${['North', 'South', 'East', 'West'][n % 4]},${20 + (n % 61)}.50`;
    }),
  );
  return ['date,region,total', ...rows].join('\n');
}

async function save(page: Page, ...paths: string[]) {
  await answers(page)
    .locator('img')
    .evaluate((image: HTMLImageElement) => image.decode());
  const shot = await page.screenshot({ animations: 'disabled' });
  for (const path of paths) {
    mkdirSync(dirname(path), { recursive: true });
    await sharp(shot).png({ compressionLevel: 9 }).toFile(path);
  }
}

const model = await ScriptedModel.start();
const server = await startServer({
  env: { ...model.env('anthropic'), HOLDALL_PYTHON: '/usr/bin/python3' },
});
const profile = new Profile(server, { reducedMotion: 'reduce', serviceWorkers: 'block' });
const phone = new Profile(server, { ...PHONE, serviceWorkers: 'block' });
try {
  writeTree(server.pathOf(''), {
    'AGENTS.md': 'Save charts in reports/.',
    'receipts/': '',
    'reports/summary.md': '# Summary',
  });
  const page = await profile.open();
  for (const earlier of ['Fix the failing parser test', 'Make a table from these receipts']) {
    await say(page, earlier);
    await expect(answers(page)).toHaveAttribute('data-state', 'done');
    await page.getByTestId('new-chat').click();
    await expect(page.getByTestId('message')).toHaveCount(0);
  }

  model.script(calling('RunPython', { code: CHART }), ({ results }) => {
    const [finding] = /\*\*.*million/.exec(results.join())!;
    return `${finding}. The chart is in reports/revenue-by-month.png.`;
  });
  await attach(page, { 'orders-2025.csv': orders() });
  await say(page, 'Chart this by month');
  await expect(answers(page)).toHaveAttribute('data-state', 'done');
  await page.getByTestId('drawer-toggle').click();
  for (const path of ['reports', 'temp']) await page.locator(`[data-path="${path}"]`).click();
  await expect(page.locator('[data-path="temp/orders-2025.csv"]')).toBeVisible();
  await page.getByTestId('composer').click();
  await save(page, 'docs/images/screenshot.png', 'static/screenshots/wide.png');
  await save(await phone.open(page.url()), 'static/screenshots/narrow.png');
} finally {
  await profile.dispose();
  await phone.dispose();
  await server.dispose();
  await model.close();
}
