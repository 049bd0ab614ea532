// The one test that installs the real toolkit, from whichever index pip is set to use here.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { answers } from '../support/chat';
import { test as base, DESKTOP, expect, PHONE } from '../support/chat-fixtures';
import { attachedPaths, calling } from '../support/model/steps';
import { openSettings } from '../support/pwa';
import { barePython } from '../support/python';
import { expectSoundScreen } from '../support/screens';

const INSTALL_MS = 600_000;

const test = base.extend({
  serverOptions: async ({ model, provider }, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'holdall-python-'));
    await use({ env: { ...model.env(provider), HOLDALL_PYTHON: barePython(folder) } });
    rmSync(folder, { recursive: true });
  },
});
test.use(DESKTOP);

const everyPackage = (path: string) => `
import pandas as pd
sales = pd.read_csv(${JSON.stringify(path)}, parse_dates=["Date"])
months = sales.groupby(sales.Date.dt.month).Revenue.sum()
months.plot.bar().figure.savefig("chart.png")
months.to_excel("months.xlsx")

import docx, pptx, pypdf, PIL.Image, reportlab.pdfgen.canvas
report = docx.Document(); report.add_picture("chart.png"); report.save("report.docx")
deck = pptx.Presentation()
deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture("chart.png", 0, 0); deck.save("deck.pptx")
page = reportlab.pdfgen.canvas.Canvas("best.pdf")
page.drawString(99, 99, f"{len(pd.read_excel('months.xlsx'))} months, {PIL.Image.open('chart.png').width} wide"); page.save()
print(pypdf.PdfReader("best.pdf").pages[0].extract_text())
`;

test('on a bare Python, a sample job installs the toolkit unasked, and Settings follows @soak', async ({
  page,
  server,
  model,
}) => {
  test.setTimeout(INSTALL_MS);
  model.script(
    (request) => calling('RunPython', { code: everyPackage(attachedPaths(request)[0]!) }),
    ({ results: [output = ''] }) => output,
  );
  await page.goto('/');
  let panel = await openSettings(page, 'Agent');
  await expect(panel).toContainText('Installs when first needed: pandas, numpy, matplotlib');
  await expect(panel.getByRole('button', { name: 'Install' })).toBeEnabled();
  await expectSoundScreen(page, 'toolkit-missing');
  await page.keyboard.press('Escape');

  await page.getByRole('button', { name: 'Chart sales by month' }).click();
  await expect(answers(page)).toContainText('Installing the Python toolkit', { timeout: 60_000 });
  await expectSoundScreen(page, 'toolkit-card');
  await expect(answers(page)).not.toHaveAttribute('data-state', 'running', { timeout: INSTALL_MS });

  await expect(answers(page)).toContainText(/^(?!.*Warning).*12 months, 640 wide\s*Exit code: 0/s);
  for (const name of ['chart.png', 'months.xlsx', 'report.docx', 'deck.pptx']) {
    expect(existsSync(server.pathOf(name)), name).toBe(true);
  }
  panel = await openSettings(page, 'Agent');
  await expect(panel).toContainText(/toolkit is ready\s*Has pandas \d/);
  await page.setViewportSize(PHONE.viewport);
  await expectSoundScreen(page, 'toolkit-ready');
});

test("Settings' button installs it, says why that failed, and offers another try", async ({
  page,
  server,
}) => {
  await server.restart({ env: { PIP_NO_INDEX: '1', PIP_FIND_LINKS: server.dir } });
  await page.goto('/');
  const panel = await openSettings(page, 'Agent');

  await panel.getByRole('button', { name: 'Install' }).click();

  await expect(panel).toContainText('No matching distribution', { timeout: 60_000 });
  await expect(panel.getByRole('button', { name: 'Try again' })).toBeEnabled();
  await expectSoundScreen(page, 'toolkit-failed');
});
