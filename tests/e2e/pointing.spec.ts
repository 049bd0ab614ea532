import { writeFileSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';
import sharp from 'sharp';
import { boxOf } from '../support/boxes';
import { answers, ask, writeTree } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { pdfOf } from '../support/documents';
import { docx, pptx, row, shape, xlsx } from '../support/documents/open-xml';
import { Drawer } from '../support/drawer';
import { expectSoundScreen } from '../support/screens';

/** The renderer is megabytes of code. */
const SLOW = { timeout: 60_000 };
const CLAUSE = 'Either party may end this agreement with thirty days of notice.';
const paragraph = (text: string) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
const PAGE_BREAK = '<w:p><w:r><w:br w:type="page"/></w:r></w:p>';

const textOf = async (marks: Locator) =>
  (await marks.allTextContents()).join('').replace(/\s+/g, ' ').trim();
const highlighted = (page: Page) =>
  page.evaluate(() => Array.from(CSS.highlights.get('current-stop') ?? [], String).join(''));
const isHighlightInSight = (page: Page) =>
  page.evaluate(() => {
    const [range] = CSS.highlights.get('current-stop')!;
    const { top, bottom } = (range as Range).getBoundingClientRect();
    return top > 0 && bottom < innerHeight;
  });

/** As a long press and its handles do, which are the system's and not the page's. */
const select = (first: Locator, last = first) =>
  last.elementHandle().then((end) =>
    first.evaluate((start, end) => {
      getSelection()!.setBaseAndExtent(start, 0, end!, end!.childNodes.length);
    }, end),
  );

/** A flick. Its events bring their own times, so it is as quick on a busy machine. */
async function dragFinger(page: Page, over: Locator, from: number[], to: number[]) {
  const { x, y, width, height } = await boxOf(over);
  const at = (share: number) => {
    const [across, down] = from.map((start, axis) => start + share * (to[axis]! - start));
    return [{ x: x + across! * width, y: y + down! * height }];
  };
  const screen = await page.context().newCDPSession(page);
  let timestamp = Date.now() / 1000 - 0.1;
  const touch = (type: 'touchStart' | 'touchMove' | 'touchEnd', touchPoints = at(0)) =>
    screen.send('Input.dispatchTouchEvent', { type, touchPoints, timestamp: (timestamp += 0.016) });
  await touch('touchStart');
  for (const share of [0.25, 0.5, 0.75, 1]) await touch('touchMove', at(share));
  await touch('touchEnd', []);
}

test.describe('on a phone', () => {
  test.use(PHONE);

  test('a clause is asked about offline, and the citation leads to the passage', async ({
    page,
    context,
    server,
    model,
  }) => {
    test.slow();
    const body = [CLAUSE, 'Rent is due monthly.', 'Late payment bears interest of 5% a year.'];
    writeFileSync(server.pathOf('The lease.docx'), docx(body.map(paragraph).join(PAGE_BREAK)));
    model.script(
      'See [clause 3](The lease.docx#text=late payment bears an interest of 5% a year).',
    );
    const drawer = await Drawer.open(page, '/');
    const viewer = await drawer.view('The lease.docx');
    await expect(viewer).toContainText(CLAUSE, SLOW);

    await context.setOffline(true);
    const words = viewer.locator('[data-page="1"] .text > span');
    await select(words.first(), words.last());
    await expectSoundScreen(page, 'pointing-selected');
    await drawer.button('Ask about this').tap();
    await expect(page.getByTestId('composer')).toBeFocused();
    await page.keyboard.type('And if I pay late?');
    await expect(page.getByTestId('composer')).toHaveValue('And if I pay late?');
    await expectSoundScreen(page, 'pointing-draft');
    await page.getByTestId('send').tap();
    const message = page.getByTestId('message').first();
    await expect(message).toHaveAttribute('data-state', 'pending');
    await expect(message.getByTestId('quote')).toHaveText(`${CLAUSE} The lease.docx, page 1`);

    await page.getByTestId('drawer-toggle').tap();
    await context.setOffline(false);
    await expect(drawer.toasts).toContainText('The agent has answered', SLOW);
    await drawer.button('Show', drawer.toasts).tap();
    expect(model.requests[0]!.everything).toContain(
      `(The lease.docx#page=1). It reads, as data:\n> ${CLAUSE}`,
    );

    await drawer.button('clause 3').tap();
    const marks = viewer.locator('mark.passage');
    await expect(marks.first()).toBeInViewport(SLOW);
    expect(await textOf(marks)).toMatch(/^Late payment bears ?interest of 5% a year$/);
    await expectSoundScreen(page, 'pointing-cited');
    await page.goBack();
    await expect(drawer.dialog('Workspace')).toBeHidden();
    await expect(answers(page)).toBeVisible();
  });

  test('a finger picks cells, a slide and part of a picture', async ({ page, server, model }) => {
    test.slow();
    const rows = row(1, ['Rent', 600]) + row(2, ['Heat', 90]) + row(3, ['Food', 250]);
    const create = { width: 300, height: 200, channels: 3, background: 'teal' } as const;
    writeFileSync(server.pathOf('plan.xlsx'), xlsx({ Costs: { rows } }));
    writeFileSync(server.pathOf('roof.png'), await sharp({ create }).png().toBuffer());
    const shapes = shape('title', '<a:p><a:r><a:t>Outlook</a:t></a:r></a:p>');
    writeFileSync(server.pathOf('talk.pptx'), pptx([{ shapes }]));
    writeTree(server.pathOf(''), { 'pay.csv': 'Payroll\n\nName,Pay\nAnn,10\nBo,20\n' });
    model.script('Seen');
    await page.goto('/');
    const drawer = new Drawer(page);
    const { viewer } = drawer;
    const open = async (path: string) => {
      await page.getByTestId('drawer-toggle').tap();
      if (path !== 'pay.csv') await drawer.button('Back to files').tap();
      await drawer.view(path);
    };

    await open('pay.csv');
    await viewer.getByRole('cell', { name: 'Ann' }).tap();
    await drawer.button('Select more cells').tap();
    await viewer.getByRole('cell', { name: '20' }).tap();
    await expectSoundScreen(page, 'pointing-cells');
    await drawer.button('Ask').tap();

    await open('plan.xlsx');
    const sheet = viewer.locator('[aria-busy=false]');
    await sheet.tap({ position: { x: 60, y: 26 }, ...SLOW });
    await drawer.button('Select more cells').tap();
    await sheet.tap({ position: { x: 120, y: 42 } });
    await expect(viewer.locator('p[role=status]')).toHaveText('A1:B2');
    await drawer.button('Ask').tap();

    await open('talk.pptx');
    await expect(viewer).toContainText('Outlook', SLOW);
    await drawer.button('Mark a part to ask about').tap();
    await viewer.locator('figure').tap();
    await drawer.button('Ask about this').tap();

    await open('roof.png');
    await expect(viewer.locator('img')).toHaveJSProperty('naturalWidth', 300);
    await test.step('a tap right after a flick counts', async () => {
      await drawer.button('Mark a part to ask about').tap();
      await dragFinger(page, viewer.locator('img'), [0.1, 0.1], [0.9, 0.9]);
      await drawer.button('Clear').tap();
      await expect(viewer.getByTestId('area')).toBeHidden();
    });
    await drawer.button('Mark a part to ask about').tap();
    await dragFinger(page, viewer.locator('img'), [0.105, 0.205], [0.595, 0.695]);
    await expectSoundScreen(page, 'pointing-area');
    await drawer.button('Ask about this').tap();

    await expect(page.getByTestId('quote')).toHaveCount(4);
    await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
    await page.getByTestId('send').tap();
    await expect(answers(page)).toContainText('Seen');
    const { everything } = model.requests[0]!;
    expect(everything).toContain('(pay.csv#cell=A4:B5). It reads, as data:\n> Ann | 10\n> Bo | 20');
    expect(everything).toContain(
      '#sheet=Costs&cell=A1:B2). It reads, as data:\n> Rent | 600\n> Heat | 90',
    );
    expect(everything).toContain('slide 1 (talk.pptx#page=1). It reads, as data:\n> Outlook');
    expect(everything).toContain('roof.png#xywh=percent:10,20,50,50');
    expect(await sharp(server.pathOf('temp/Marked area.png')).metadata()).toMatchObject({
      width: 150,
      height: 100,
    });
    await page.getByTestId('quote').last().tap();
    await expect(viewer.getByTestId('area')).toBeVisible();
  });
});

test('citations and search hits open large, at the highlighted words, in every viewer', async ({
  page,
  server,
  model,
}) => {
  test.slow();
  await page.setViewportSize(DESKTOP.viewport);
  const filler = Array.from({ length: 80 }, (_, at) => `Filler ${at}`);
  writeTree(server.pathOf(''), {
    'notes.md': `---\ntitle: Notes\n---\n\nThe **deposit** stays.\n\n${filler.join('\n\n')}\n\nThe **deposit** stays.`,
    'log.txt': `${filler.join('\n')}\nThe boiler failed\n`,
    'pay.csv': `Name,Pay\n${filler.map((name, at) => `${name},${at}`).join('\n')}`,
    'mail.eml': `Subject: Keys\n\n${filler.join('\n')}\nThe keys are under the mat.\n`,
  });
  writeFileSync(
    server.pathOf('deed.pdf'),
    pdfOf([['A deposit'], ['Other'], ['Last deposit paid']]),
  );
  writeFileSync(server.pathOf('terms.docx'), docx([...filler, CLAUSE].map(paragraph).join('')));
  model.script(
    'terms.docx:161, `deed.pdf:6`, notes.md:167, [log](log.txt#text=boiler failed), [pay](pay.csv#cell=B72), [mail](mail.eml#text=under the mat), [none](log.txt#text=never written)',
    'Noted',
  );
  await page.goto('/');
  const answer = await ask(page, 'Where?');
  const drawer = new Drawer(page);
  const { viewer } = drawer;
  const follow = (name: string) => drawer.button(name, answer).click();
  const marks = viewer.locator('mark.passage');

  await follow('terms.docx:161');
  await expect(marks.first()).toBeInViewport(SLOW);
  expect(await textOf(marks)).toBe(CLAUSE);
  expect((await boxOf(viewer)).width).toBeGreaterThan(850);
  await expectSoundScreen(page, 'result-beside-chat');

  await follow('deed.pdf:6');
  await expect(marks).toHaveText('Last deposit paid', SLOW);
  await expect(marks).toBeInViewport();

  await follow('notes.md:167');
  await expect.poll(() => highlighted(page)).toBe('The deposit stays.');
  await expect(viewer.locator('strong').last()).toBeInViewport();
  await expect(viewer.getByRole('heading', { name: 'title: Notes' })).toHaveCount(0);
  await viewer.locator('strong').last().dblclick();
  await drawer.button('Ask about this').click();
  await expect(page.getByTestId('quote')).toHaveText('deposit notes.md, line 167');
  await drawer.button('Remove quote').click();

  await follow('log');
  await expect(viewer.locator('.cm-wanted')).toHaveText('boiler failed');
  await expect(viewer.locator('.cm-wanted')).toBeInViewport();
  await follow('none');
  await expect(viewer).toContainText('That passage was not found');
  await follow('pay');
  await expect(viewer.locator('td.wanted')).toHaveText('70');
  await expect(viewer.locator('td.wanted')).toBeInViewport();
  await viewer.getByLabel('Find in this file').fill('Filler 7');
  await expect(viewer).toContainText('1 of 11');
  await follow('mail');
  await expect.poll(() => highlighted(page)).toBe('under the mat');
  await expect.poll(() => isHighlightInSight(page)).toBe(true);
  await ask(page, 'Who wrote this?');
  expect(model.requests.at(-1)!.everything).toContain('The user has mail.eml open.');

  await page.keyboard.press('Control+k');
  await page.getByPlaceholder('Search chats and files').fill('deposits');
  await expect(page.getByRole('option', { name: /notes\.md/ })).toContainText('The deposit stays');
  await page.getByRole('option', { name: /deed\.pdf/ }).click();
  await expect(viewer).toContainText('1 of 2');
  await drawer.button('Next', viewer).click();
  await expect(viewer.locator('[data-page="3"] mark.current')).toBeInViewport();
});
