import { readFileSync, writeFileSync } from 'node:fs';
import type { Locator } from '@playwright/test';
import { strFromU8, unzipSync } from 'fflate';
import sharp from 'sharp';
import { answers, ask, say, writeTree } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { Drawer } from '../support/drawer';
import { waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

const diagram = (source: string) => `\`\`\`mermaid\n${source}\n\`\`\``;
const FLOW = diagram('flowchart LR\n  A[Drop a file] --> B{Ask} --> C["Café<br>chart"]');
const REPLY = `It costs $5 or $7, and $e^{i\\pi} = -1$.[^euler] See [the guide](docs/guide/a.md#last-part).

\\[\\sum_{k=1}^{n} \\frac{1}{k^2}\\]

${FLOW}

![Sales by month](chart.png)

| Region | Total |
| --- | --- |
| **North** | 1,200 |

[^euler]: From *Euler*.`;

const expectDrawn = (image: Locator) =>
  expect
    .poll(() => image.evaluate((img: HTMLImageElement) => img.naturalWidth))
    .toBeGreaterThan(50);

test('replies and files show maths, diagrams, footnotes and pictures, and copy whole', async ({
  page,
  context,
  server,
  model,
}) => {
  writeTree(server.pathOf(''), {
    'docs/guide/a.md': `# Top\n\n${'Filler\n\n'.repeat(80)}## Last part!\n\n![Up](../../chart.png) [Top](#top) [Next](../b.md)`,
    'docs/b.md': 'The other file, $x^2$',
  });
  const create = { width: 300, height: 80, channels: 3, background: 'teal' } as const;
  writeFileSync(server.pathOf('chart.png'), await sharp({ create }).png().toBuffer());
  model.script(REPLY);
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto('/');
  const answer = await ask(page, 'Show me');

  await expect(answer.locator('math')).toHaveCount(2);
  await expect(answer).toContainText('It costs $5 or $7');
  await expectDrawn(answer.getByRole('img', { name: /^Diagram/ }));
  await expectDrawn(answer.getByRole('img', { name: 'Sales by month' }));
  for (const { viewport } of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    await expectSoundScreen(page, 'markdown');
  }
  await answer.getByRole('button', { name: 'Footnote 1' }).click();
  await expect(answer.getByRole('listitem').filter({ hasText: 'From Euler' })).toBeFocused();

  const copy = async (name: string) => {
    await answer.getByRole('button', { name }).click();
    await expect(answer.getByRole('button', { name })).toBeHidden();
    return page.evaluate(async () => {
      const [item] = await navigator.clipboard.read();
      const read = async (type: string) => (await item!.getType(type)).text();
      return { text: await read('text/plain'), html: await read('text/html') };
    });
  };
  expect((await copy('Copy table')).text).toBe('Region\tTotal\nNorth\t1,200');
  const { text, html } = await copy('Copy reply');
  expect(text).toBe(REPLY);
  expect(html).toMatch(/<math.*<table.*<strong/s);
  expect(html).not.toMatch(/<button|Show source/);

  await answer.getByRole('button', { name: 'the guide' }).click();
  const viewer = page.getByTestId('viewer');
  await expect(viewer.getByRole('heading', { name: 'Last part!' })).toBeInViewport();
  await expectDrawn(viewer.getByRole('img', { name: 'Up', exact: true }));
  await viewer.getByRole('button', { name: 'Top', exact: true }).click();
  await expect(viewer.getByRole('heading', { name: 'Top' })).toBeInViewport();
  await viewer.getByRole('button', { name: 'Next', exact: true }).click();
  await expect(viewer.locator('math')).toHaveCount(1);
});

test('the everyday kinds of diagram are drawn', async ({ page, model }) => {
  const kinds = [
    'sequenceDiagram\nAna->>Bo: Tom & "Jerry" <3',
    'pie\n"A": 1\n"B": 2',
    'gantt\ndateFormat YYYY-MM-DD\nPlan: 2026-01-01, 9d',
    'classDiagram\nFile <|-- Folder',
    'stateDiagram-v2\n[*] --> Sent',
    'erDiagram\nCHAT ||--o{ TURN : has',
  ];
  model.script(kinds.map(diagram).join('\n\n'));
  await page.goto('/');
  const images = (await ask(page, 'Draw')).getByRole('img', { name: /^Diagram/ });
  await expect(images).toHaveCount(kinds.length);
  for (const image of await images.all()) await expectDrawn(image);
});

test('S4 diagrams and formulas run nothing and fetch nothing', async ({
  page,
  server,
  model,
  pageProblems,
}) => {
  const bait = `${server.url}/bait`;
  const run = "top.document.title='ran'";
  const loose = {
    securityLevel: 'loose',
    htmlLabels: true,
    themeCSS: `*{background:url(${bait})}`,
  };
  const diagrams = [
    `%%{init: ${JSON.stringify(loose)}}%%\nflowchart LR\nA["<img src='${bait}' onerror=${run}>"]\nclick A "javascript:${run}"`,
    `flowchart LR\nA@{ img: "${bait}" }`,
    'flowchart LR\nA --> -->',
  ];
  const maths = `$\\includegraphics{${bait}}$ $\\href{${bait}}{x}$ $\\def\\a{\\a\\a}\\a$`;
  model.script([...diagrams.map(diagram), maths].join('\n\n'));
  const answered: string[] = [];
  page.on('response', (response) => answered.push(response.url()));
  await page.goto('/');
  const answer = await ask(page, 'Draw');

  const settled = /Show source|Not drawn/;
  await expect(answer.getByTestId('diagram')).toHaveText([
    settled,
    settled,
    /Not drawn: Parse error/,
  ]);
  await expect(answer).toContainText('$\\def\\a{\\a\\a}\\a$');
  await expect(answer.locator('a, img:not([src^="data:"])')).toHaveCount(0);
  expect(answered.filter((url) => url.startsWith(bait))).toEqual([]);
  expect(await page.title()).not.toBe('ran');
  // The frame's policy is what stopped them.
  expect(pageProblems.join()).toContain(bait);
  const others = pageProblems.filter((problem) => !/\/bait|inline event handler/.test(problem));
  pageProblems.splice(0, Infinity, ...others);
});

test('a code block that the output limit cuts is one block after Continue', async ({
  page,
  model,
}) => {
  model.script({ text: '```python\na = 1\nsu', truncated: true }, 'b = 2\n```\nDone');
  await page.goto('/');
  await say(page, 'Write');
  await page.getByRole('button', { name: 'Continue' }).click();
  await expect(answers(page)).toHaveAttribute('data-state', 'done');
  await expect(answers(page).locator('p')).toHaveText('Done');
  await expect(answers(page).locator('pre')).toHaveText('a = 1\nsub = 2');
});

test.describe('installed', () => {
  test.use({ serviceWorkers: 'allow' });

  test('a heavy viewer is kept from its first use', async ({ page, context, server, model }) => {
    model.script(`$x$\n\n${FLOW}`);
    await page.goto('/');
    await waitUntilCached(page);
    await expectDrawn((await ask(page, 'Draw')).getByRole('img', { name: /^Diagram/ }));

    await server.stop();
    await (await context.newCDPSession(page)).send('Network.clearBrowserCache');
    await page.reload();
    await expectDrawn(answers(page).getByRole('img', { name: /^Diagram/ }));
    await expect(answers(page).locator('math')).toHaveCount(1);
  });
});

test('a reply keeps the picture that it showed, whatever a later turn draws', async ({
  page,
  model,
}) => {
  const widthsAre = (expected: number[]) =>
    expect
      .poll(() =>
        page
          .getByRole('img', { name: 'Sales' })
          .evaluateAll((all: HTMLImageElement[]) => all.map((img) => img.naturalWidth)),
      )
      .toEqual(expected);
  const draw = (width: number) =>
    ask(
      page,
      `!echo '<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="40"/>' > chart.svg`,
    );
  model.script('![Sales](chart.svg)', '![Sales](chart.svg)');
  await page.goto('/');
  for (const width of [100, 200]) {
    await draw(width);
    await ask(page, 'Show it');
  }
  await widthsAre([100, 200]);
  await ask(page, '!rm chart.svg');
  await page.reload();
  await widthsAre([100, 200]);
});

test('a reply, a Markdown file and a chat are saved with their pictures', async ({
  page,
  server,
  model,
}) => {
  test.slow();
  const create = { width: 3000, height: 800, channels: 3, background: 'teal' } as const;
  const chart = await sharp({ create }).png().toBuffer();
  writeFileSync(server.pathOf('chart.png'), chart);
  writeTree(server.pathOf(''), { 'docs/plan.md': '# Plan\n\n![Up](../chart.png)' });
  model.script(`${REPLY}\n\nPay in US$ or 10$.`);
  await page.goto('/');
  const answer = await ask(page, 'Show me');
  const save = async (name: string) => {
    const saving = page.waitForEvent('download', { timeout: 60_000 });
    await page.getByRole('menuitem', { name }).click();
    return readFileSync(await (await saving).path());
  };

  await answer.getByRole('button', { name: 'Save reply' }).click();
  const xml = strFromU8(unzipSync(await save('Save as Word'))['word/document.xml']!);
  const words = xml.replace(/<[^>]*>/g, '');
  expect(words).toMatch(/It costs \$5 or \$7.*See the guide\..*North.*Pay in US\$ or 10\$\./);
  expect(xml.match(/<(m:oMath|w:drawing|w:tbl|w:footnoteReference)\b/g)?.sort()).toEqual(
    ['m:oMath', 'm:oMath', 'w:drawing', 'w:drawing', 'w:footnoteReference', 'w:tbl'].map(
      (tag) => `<${tag}`,
    ),
  );

  await page.getByRole('button', { name: /^Actions for/ }).click();
  expect(String(await save('Export as Markdown'))).toContain(
    `![Sales by month](data:image/png;base64,${chart.toString('base64')})`,
  );

  const drawer = await Drawer.open(page);
  await drawer.item('docs').click();
  await drawer.item('docs/plan.md').getByRole('button').click();
  expect((await save('Save as PDF')).toString('latin1')).toMatch(/^%PDF[^]*\/Subtype \/Image/);
});
