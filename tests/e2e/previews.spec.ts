import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import type { Locator } from '@playwright/test';
import sharp from 'sharp';
import { boxOf } from '../support/boxes';
import { ask, attach, writeTree } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { docxOf, pdfOf, xlsxOf, zipOf } from '../support/documents';
import { docx, pptx, row, shape, xlsx } from '../support/documents/open-xml';
import { Drawer } from '../support/drawer';
import { HEIC } from '../support/media';
import { waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

const plain = (background: string, width = 120) =>
  sharp({ create: { width, height: 80, channels: 3, background } });
const scrollerIn = (viewer: Locator) => viewer.locator('[aria-label="Content"], .cm-scroller');
const scrollToEnd = (viewer: Locator) =>
  scrollerIn(viewer).evaluate((box) => box.scrollTo(0, box.scrollHeight));
const widthOf = async (element: Locator) => Math.round((await boxOf(element)).width);
const paragraph = (text: string, style = '') =>
  `<w:p><w:r><w:rPr>${style}</w:rPr><w:t>${text}</w:t></w:r></w:p>`;

const slidesOf = (titles: string[]) =>
  pptx(
    titles.map((title) => ({
      shapes: shape('title', `<a:p><a:r><a:t>${title}</a:t></a:r></a:p>`),
    })),
  );
/** The renderer is megabytes of code. */
const SLOW = { timeout: 60_000 };

async function expectDrawn(viewer: Locator, text: string) {
  await expect(viewer.locator('figure canvas').first()).toBeVisible(SLOW);
  await expect(viewer).toContainText(text, SLOW);
}

test('a Word file is drawn, searched, reviewed and saved as PDF, and a sheet is drawn', async ({
  page,
  server,
}) => {
  test.slow();
  const run = (text: string, tag = 't') =>
    `<w:r><w:${tag} xml:space="preserve">${text}</w:${tag}></w:r>`;
  const markup = '&lt;img src=/x onerror=alert(1)&gt;';
  const body = `<w:p>${run('The no') + run('tice period')}<w:r><w:br w:type="page"/></w:r></w:p>
    <w:p><w:r><w:br w:type="page"/></w:r></w:p>
    <w:p>${run('Give notice in ')}<w:del w:id="1" w:author="Ann">${run('ninety', 'delText')}</w:del>
    <w:ins w:id="2" w:author="Ann">${run('thirty')}</w:ins><w:commentRangeStart w:id="3"/>${run(' days')}
    <w:commentRangeEnd w:id="3"/><w:r><w:commentReference w:id="3"/></w:r></w:p>`;
  const comments = `<w:comment w:id="3" w:author="Bo"><w:p>${run(markup)}</w:p></w:comment>`;
  writeFileSync(server.pathOf('terms.docx'), docx(body, { comments }));
  const Costs = { rows: row(1, ['Rent', 600]) + row(2, ['Year', ['', '<f>B1*12</f><v>7200</v>']]) };
  const Cover = { rows: row(1, ['Plan', ['', '<f>CUBEVALUE("Sales")</f>']]) };
  writeFileSync(server.pathOf('plan.xlsx'), xlsx({ Cover, Costs }));
  const drawer = await Drawer.open(page, '/');
  const viewer = await drawer.view('terms.docx');
  const [next, current] = [drawer.button('Next', viewer), viewer.locator('mark.current')];
  await expectDrawn(viewer, 'The notice period');
  await expect(viewer).toContainText('2 changes, 1 comment');
  await next.click();
  await expect(viewer.getByRole('status')).toHaveText('Deleted by Ann ninety');
  await expect(current).toBeInViewport();
  await expect(viewer.locator('mark.insertion')).toHaveText('thirty');
  await drawer.button('Previous', viewer).click();
  await expect(viewer.getByRole('status')).toHaveText(
    'Comment by Bo <img src=/x onerror=alert(1)>',
  );
  await expectSoundScreen(page, 'viewer-word');
  await viewer.getByRole('searchbox').fill('NOTICE');
  await expect(viewer).toContainText('1 of 2');
  await expect(current.first()).toBeInViewport();
  expect((await current.allTextContents()).join('')).toBe('notice');

  const saving = page.waitForEvent('download', SLOW);
  await drawer.choose('terms.docx', 'Save as PDF');
  expect((await saving).suggestedFilename()).toBe('terms.pdf');
  expect(readFileSync(await (await saving).path(), 'latin1')).toMatch(/^%PDF[^]*\/Count 3/);

  await expect(await drawer.view('plan.xlsx')).toContainText('could not be calculated', SLOW);
  await viewer.getByRole('searchbox').fill('7200');
  await expect(viewer.getByRole('tab', { selected: true })).toHaveText('Costs');
  await expect(viewer.locator('canvas').first()).toBeVisible(SLOW);
  await expect(viewer.locator('p[role=status]')).toHaveText('7200 =B1*12');
  await expectSoundScreen(page, 'viewer-sheet-drawn');
});

test('a workbook has a tab for each sheet, and a link opens it at a row', async ({
  page,
  server,
  model,
}) => {
  const orders = Array.from({ length: 100_000 }, (_, index) => [`Order ${index + 1}`, index]);
  const long = `${'A long remark. '.repeat(30)}Its end.`;
  const Summary = [
    ['Region', 'Total', 'Remark'],
    ['North', 1200, long],
    ['South', '=B2*2'],
  ];
  writeFileSync(server.pathOf('sales.xlsx'), await xlsxOf({ Summary, Orders: orders, Blank: [] }));
  model.script('See [that order](sales.xlsx#sheet=Orders&row=70000).');
  await page.goto('/');
  await (await ask(page, 'Which?')).getByRole('button', { name: 'that order' }).click();
  const viewer = page.getByTestId('viewer');

  await expect(viewer.getByText('Order 70000')).toBeInViewport(SLOW);
  await expect(viewer.locator('thead')).toBeInViewport();
  await scrollToEnd(viewer);
  await expect(viewer.getByText('Order 100000')).toBeInViewport({ ratio: 0.9 });
  expect(await viewer.locator('tr').count()).toBeLessThan(80);
  await expectSoundScreen(page, 'viewer-sheet-long');
  await viewer.getByLabel('Show as text').click();
  await viewer.getByRole('tab', { name: 'Blank' }).click();
  await expect(viewer).toContainText('This sheet is empty');

  await viewer.getByRole('tab', { name: 'Summary' }).click();
  await viewer.getByText('A long remark').click();
  await expect(viewer.getByRole('status')).toHaveText(long);
  for (const key of ['ArrowDown', 'ArrowLeft']) await page.keyboard.press(key);
  await expect(viewer.getByRole('status')).toContainText('B2*2');
  await page.setViewportSize(PHONE.viewport);
  await expectSoundScreen(page, 'viewer-sheet');
});

test('a CSV shows all its rows and columns, and its header can be switched', async ({
  page,
  server,
}) => {
  const numbers = (length: number) => Array.from({ length }, (_, index) => index + 1);
  writeTree(server.pathOf(''), {
    'long.csv': `id;name\r\n${numbers(100_000)
      .map((n) => `${n};Zoë ${n}\r\n`)
      .join('')}`,
    'wide.csv': `${numbers(900).map((n) => `Column ${n}`)}\n${numbers(900)}`,
    'names.csv': 'Ann,Oslo\nBo,Lund\n',
    'export.xls': 'Name\tTown\nAnn\tOslo\n',
  });
  const drawer = await Drawer.open(page, '/');

  const viewer = await drawer.view('long.csv');
  await expect(viewer).toContainText('100,000 rows, 2 columns');
  await scrollToEnd(viewer);
  await expect(viewer.getByText('Zoë 100000')).toBeInViewport();
  await expect(await drawer.view('wide.csv')).toContainText('900 columns');
  await scrollerIn(viewer).evaluate((box) => box.scrollTo(box.scrollWidth, 0));
  await expect(viewer.getByText('Column 900')).toBeInViewport({ ratio: 0.9 });
  await expect((await drawer.view('export.xls')).locator('tbody td')).toHaveText(['Ann', 'Oslo']);

  await expect((await drawer.view('names.csv')).locator('tbody td')).toHaveText(['Bo', 'Lund']);
  await viewer.getByLabel('Header').uncheck();
  await expect(viewer.locator('tbody td')).toHaveText(['Ann', 'Oslo', 'Bo', 'Lund']);
  await page.setViewportSize(PHONE.viewport);
  await expectSoundScreen(page, 'viewer-csv');
});

test('Word files, slides, e-mail, books and zips can be read', async ({ page, server, model }) => {
  const picture = (await plain('teal').png().toBuffer()).toString('base64');
  const chapter = `<html><body><h1>Chapter One</h1>${'<p>It went on.</p>'.repeat(5000)}<p>The End</p></body></html>`;
  for (const [name, content] of Object.entries({
    'letter.docx': await docxOf(
      paragraph('Dear Zoë', '<w:b/>') + paragraph('ab', '<w:vertAlign w:val="superscript"/>'),
    ),
    'talk.pptx': slidesOf(Array.from({ length: 60 }, (_, index) => `Point ${index + 1}`)),
    'mail.eml': `From: a@example.org\nSubject: =?utf-8?Q?Caf=C3=A9?=\nContent-Type: multipart/mixed; boundary=b\n
--b\nContent-Type: text/html\n\n<p>See <b>this</b></p>
--b\nContent-Type: image/png; name=a.png\nContent-Transfer-Encoding: base64\n\n${picture}\n--b--\n`,
    'book.epub': await zipOf({
      'META-INF/container.xml': '<container><rootfile full-path="a.opf"/></container>',
      'a.opf': `<package><manifest><item id="c" href="c.html" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="c"/></spine></package>`,
      'c.html': chapter,
    }),
    'pack.zip': await zipOf({ 'a/b_c_.txt': 'b', 'd.bin': Readable.from([Buffer.alloc(2000)]) }),
    'cut.docx': (await docxOf(paragraph('Lost'))).subarray(0, 90),
  })) {
    writeFileSync(server.pathOf(name), content);
  }
  model.script('On [that slide](talk.pptx#page=40).');
  const drawer = await Drawer.open(page, '/');
  const { viewer } = drawer;

  // It lacks parts that the renderer insists on.
  await expect(await drawer.view('letter.docx')).toContainText('could not be drawn', SLOW);
  await expect(viewer.locator('strong')).toHaveText('Dear Zoë');
  await expect(viewer.locator('sup')).toHaveText('ab');
  await expect(await drawer.view('pack.zip')).toContainText(/a\/b_c_\.txt.*d\.bin\s*2(\.0)? KB/s);
  await expectSoundScreen(page, 'viewer-zip');
  await expect(await drawer.view('cut.docx')).toContainText(/damaged/);
  await expect(drawer.button('Download', viewer)).toBeVisible();
  await expect(await drawer.view('book.epub')).toContainText('Chapter One');
  await expect(async () => {
    await scrollToEnd(viewer);
    await expect(viewer.getByText('The End')).toBeInViewport({ timeout: 500 });
  }).toPass();
  await (await ask(page, 'Where?')).getByRole('button', { name: 'that slide' }).click();
  await expect(viewer.getByText('Slide 40 of 60')).toBeInViewport(SLOW);
  await expectSoundScreen(page, 'viewer-slides');

  await expect(await drawer.view('mail.eml')).toContainText(/Café\s+From: a@example.org/);
  await expect(viewer.getByAltText('Picture 1')).toHaveJSProperty('naturalWidth', 120);
  await page.setViewportSize(PHONE.viewport);
  await expectSoundScreen(page, 'viewer-mail');
  await drawer.button('Show source').click();
  await expect(viewer).toContainText('Caf=C3=A9');
});

test('HEIC and TIFF are shown, and chips have thumbnails', async ({ page, model }) => {
  const pages = await Promise.all(['red', 'blue'].map((colour) => plain(colour).png().toBuffer()));
  const tiff = await sharp(pages, { join: { animated: true } })
    .tiff()
    .toBuffer();
  model.script('Seen');
  await page.goto('/');
  await attach(page, { 'IMG_1.HEIC': HEIC, 'fax.tiff': tiff, 'broken.png': 'no picture' });
  const chips = page.getByTestId('chip');
  await expect(chips.filter({ hasText: 'IMG_1' }).locator('img')).toHaveJSProperty(
    'naturalWidth',
    96,
  );
  await expect(chips.locator('img')).toHaveCount(2);
  await expectSoundScreen(page, 'chip-thumbnails');
  await ask(page, 'Look');
  const sent = page.getByTestId('attachment');
  await expect(sent.filter({ hasText: 'fax' }).locator('img')).toHaveJSProperty(
    'naturalWidth',
    108,
  );

  const viewer = page.getByTestId('viewer');
  await sent.getByText('IMG_1.HEIC').click();
  await expect(viewer.getByAltText('IMG_1.HEIC')).toHaveJSProperty('naturalWidth', 96);
  await sent.getByText('fax.tiff').click();
  const colour = async () =>
    (await sharp(await viewer.locator('img').screenshot()).stats()).dominant;
  await expect(async () => expect((await colour()).r).toBeGreaterThan(200)).toPass();
  await viewer.getByLabel('Page').selectOption('Page 2 of 2');
  await expect(async () => expect((await colour()).b).toBeGreaterThan(200)).toPass();
});

test.describe('on a phone', () => {
  test.use(PHONE);

  test('a link opens a PDF at its page, and PDFs and pictures zoom', async ({
    page,
    context,
    server,
    model,
  }) => {
    const clauses = Array.from({ length: 200 }, (_, index) => [`Clause ${index + 1}`]);
    writeFileSync(server.pathOf('lease.pdf'), pdfOf(clauses));
    writeFileSync(server.pathOf('plan.png'), await plain('teal', 2000).png().toBuffer());
    model.script('See [the lease](lease.pdf#page=150).');
    await page.goto('/');
    await (await ask(page, 'Where?')).getByRole('button', { name: 'the lease' }).click();
    const drawer = new Drawer(page);
    const clause = drawer.viewer.getByText('Clause 150');
    await expect(clause).toBeInViewport();
    expect(await drawer.viewer.locator('canvas').count()).toBeLessThan(6);

    const devtools = await context.newCDPSession(page);
    const pinchOpen = async (x: number, y: number) => {
      const fingers = (gap: number) => [-gap, gap].map((dy, id) => ({ x, y: y + dy, id }));
      const touch = (type: 'touchStart' | 'touchMove' | 'touchEnd', touchPoints = fingers(20)) =>
        devtools.send('Input.dispatchTouchEvent', { type, touchPoints });
      await touch('touchStart');
      for (const gap of [30, 45, 60]) await touch('touchMove', fingers(gap));
      await touch('touchEnd', []);
    };
    const before = await boxOf(clause);
    await pinchOpen(before.x, before.y);
    await expect.poll(async () => (await widthOf(clause)) / before.width).toBeGreaterThan(2.8);
    const after = await boxOf(clause);
    expect(Math.hypot(after.x - before.x, after.y - before.y)).toBeLessThan(10);
    expect(await page.evaluate(() => visualViewport!.scale)).toBe(1);
    await expectSoundScreen(page, 'viewer-zoomed');

    await drawer.button('Back to chat').click();
    await Drawer.open(page);
    const picture = (await drawer.view('plan.png')).getByAltText('plan.png');
    await expect.poll(() => widthOf(picture)).toBe(358);
    await drawer.button('Zoom in').click();
    await expect.poll(() => widthOf(picture)).toBe(537);
    await pinchOpen(200, 400);
    await expect.poll(() => widthOf(picture)).toBe(1611);
    await page.setViewportSize(DESKTOP.viewport);
    await expectSoundScreen(page, 'viewer-picture');
  });
});

for (const count of [300, 5000]) {
  test(`a growing log of ${count} lines keeps its place, or its end`, async ({ page, server }) => {
    const log = (from: number, length: number) => {
      const lines = Array.from({ length }, (_, index) => `Step ${from + index} is done\n`);
      appendFileSync(server.pathOf('build.log'), lines.join(''));
    };
    log(0, count);
    const viewer = await (await Drawer.open(page, '/')).view('build.log');
    const scroller = scrollerIn(viewer);
    const measure = () =>
      scroller.evaluate(({ scrollTop: top, scrollHeight: height, clientHeight }) => ({
        top,
        height,
        isAtEnd: height - top - clientHeight < 16,
      }));
    await expect(viewer).toContainText('Step 0 is done');
    await scroller.evaluate((box) => box.scrollTo(0, 400));
    const before = await measure();

    log(count, 2000);
    await expect.poll(async () => (await measure()).height).toBeGreaterThan(before.height + 30_000);
    expect((await measure()).top).toBe(400);
    await expect(async () => {
      await scrollToEnd(viewer);
      await expect(viewer).toContainText(`Step ${count + 1999} `, { timeout: 500 });
      expect((await measure()).isAtEnd).toBe(true);
    }).toPass();
    log(count + 2000, 100);
    await expect(viewer).toContainText(`Step ${count + 2099} `);
    await expect.poll(async () => (await measure()).isAtEnd).toBe(true);
  });
}

test.describe('installed', () => {
  test.use({ serviceWorkers: 'allow' });

  test('a document that was opened or kept can be read offline', async ({ page, server }) => {
    for (const name of ['opened', 'kept', 'other']) {
      writeFileSync(server.pathOf(`${name}.docx`), docx(paragraph(`The ${name} one`)));
    }
    writeFileSync(server.pathOf('kept.pptx'), slidesOf(['Never opened']));
    await page.goto('/');
    await waitUntilCached(page);
    const drawer = await Drawer.open(page);
    for (const name of ['kept.docx', 'kept.pptx']) {
      await drawer.choose(name, 'Keep offline');
      await expect(drawer.item(name).getByTitle('Kept offline')).toBeVisible(SLOW);
    }
    await expectDrawn(await drawer.view('opened.docx'), 'The opened one');

    await server.stop();
    await Drawer.open(page, '/');
    await expectDrawn(await drawer.view('opened.docx'), 'The opened one');
    await expectDrawn(await drawer.view('kept.docx'), 'The kept one');
    await expectDrawn(await drawer.view('kept.pptx'), 'Never opened');
    await expect(await drawer.view('other.docx')).toContainText('Not on this device');
  });
});
