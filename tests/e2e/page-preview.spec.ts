import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import type { Page } from '@playwright/test';
import sharp from 'sharp';
import { writeTree } from '../support/chat';
import { Drawer } from '../support/drawer';
import { test as base, expect, PHONE } from '../support/fixtures';
import { waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

/** Stands for the network: a TCP and a UDP port on loopback that note any contact at all. */
const test = base.extend<{ outside: { host: string; udpHost: string; contacts: string[] } }>({
  outside: async ({ pageProblems }, use) => {
    const contacts: string[] = [];
    const tcp = createServer((socket) => (contacts.push('tcp'), socket.destroy()));
    const udp = createSocket('udp4', () => contacts.push('udp'));
    await once(tcp.listen(0, '127.0.0.1'), 'listening');
    await once(udp.bind(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${(tcp.address() as AddressInfo).port}`;
    await use({ host, udpHost: `127.0.0.1:${udp.address().port}`, contacts });
    tcp.close();
    udp.close();
    // The browser reports each thing that it refuses.
    pageProblems.length = 0;
  },
});

const shownIn = (page: Page) => page.frameLocator('[title="Preview"]').frameLocator('iframe');

test('a page runs with the files beside it, and its source is one tap away', async ({
  page,
  server,
}) => {
  writeTree(server.pathOf(''), {
    'site/index.html': `<link rel="stylesheet" href="css/main.css?v=2"><title>Sales</title>
      <h1>Café</h1><img id="up" src="../my%20chart.png" alt="Chart"><p id="classic"></p>
      <p id="module"></p><p id="data"></p><p id="xhr"></p><a href="#end">Down</a> <a href="two.html">Next</a>
      <form onsubmit="event.preventDefault(); this.append('Sent')"><button>Go</button></form>
      <script src="app.js"></script><script type="module" src="js/a.js"></script>
      <div style="height: 3000px"></div><p id="end">End</p><!-- ${'filler '.repeat(100_000)} -->`,
    'site/css/main.css': '@import "more.css"; h1 { background: url(../dot.svg) }',
    'site/css/more.css': '@import url(main.css); h1 { color: rgb(1, 2, 3) }',
    'site/dot.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
    'site/app.js': `const say = (id, text) => (document.getElementById(id).textContent = text);
      localStorage.setItem('word', 'Thé'); say('classic', localStorage.getItem('word'));
      fetch('data.json').then((r) => r.json()).then(({ total }) => say('data', total));
      const xhr = new XMLHttpRequest(); xhr.open('GET', './data.json');
      xhr.onload = () => say('xhr', xhr.responseText); xhr.send();
      document.body.append(Object.assign(new Image(), { id: 'late', src: 'dot.svg', alt: '' }));`,
    'site/js/a.js': `import { b } from './b.js'; export const a = 'ring'; say('module', b());`,
    'site/js/b.js': `import { a } from "./a.js"; export const b = () => a;`,
    'site/data.json': '{"total":42}',
    'site/two.html': '<script src="gone.js"></script><h1>Two</h1>',
  });
  const create = { width: 30, height: 20, channels: 3, background: 'teal' } as const;
  writeFileSync(server.pathOf('my chart.png'), await sharp({ create }).png().toBuffer());
  const drawer = await Drawer.open(page, '/');
  await drawer.item('site').click();
  const [viewer, shown] = [await drawer.view('site/index.html'), shownIn(page)];

  await expect(shown.locator('p')).toHaveText(['Thé', 'ring', '42', '{"total":42}', 'End']);
  await expect(shown.getByText('Café')).toHaveCSS('color', 'rgb(1, 2, 3)');
  await expect(shown.getByText('Café')).toHaveCSS('background-image', /data:image\/svg/);
  await expect(shown.locator('#up')).toHaveJSProperty('naturalWidth', 30);
  await expect(shown.locator('#late')).toHaveJSProperty('naturalWidth', 9);
  await expect(viewer.getByRole('status')).toBeHidden();
  await shown.getByText('Go').click();
  await expect(shown.locator('form')).toContainText('Sent');
  await shown.getByText('Down').click();
  await expect(shown.locator('#end')).toBeInViewport();

  await shown.getByText('Next').click();
  await expect(shown.getByRole('heading')).toHaveText('Two');
  await expect(viewer.getByRole('status')).toContainText('Not loaded: gone.js');
  await page.setViewportSize(PHONE.viewport);
  await expectSoundScreen(page, 'viewer-page');
  await drawer.button('Show source').click();
  await expect(viewer.locator('pre')).toContainText('<h1>Two</h1>');
});

test('S4 a page has no origin, and reaches neither the API nor the network', async ({
  page,
  server,
  outside,
}) => {
  const url = `http://${outside.host}/`;
  const call = `const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:${outside.udpHost}' }] });
    peer.createDataChannel('x'); await peer.setLocalDescription();
    await new Promise((done) => { const check = () => peer.iceGatheringState === 'complete' && done();
      peer.onicegatheringstatechange = check; check(); setTimeout(done, 2000); });`;
  const loaded = (make: string) =>
    `new Promise((onload, onerror) => document.body.append(Object.assign(${make}, { onload, onerror })))`;
  const attempts = {
    cookie: 'document.cookie',
    app: 'top.document.title',
    host: 'parent.document.title',
    database: "indexedDB.open('holdall')",
    api: `fetch('${server.url}/api/files/secret.txt', { credentials: 'include', mode: 'no-cors' })`,
    'api by path': "fetch('/api/files/secret.txt')",
    'file above': "fetch('../secret.txt')",
    'hidden file': "fetch('.env')",
    fetch: `fetch('${url}', { mode: 'no-cors' })`,
    socket: `new Promise((onopen, onerror) => Object.assign(new WebSocket('ws://${outside.host}'), { onopen, onerror }))`,
    picture: loaded(`new Image(), { src: '${url}' }`),
    script: loaded(`document.createElement('script'), { src: '${url}' }`),
    module: `import('${url}')`,
    call: `(async () => { ${call} })()`,
  };
  writeTree(server.pathOf(''), {
    'secret.txt': 'secret',
    'site/.env': 'secret',
    'site/page.html': `<link rel="preconnect" href="${url}"><link rel="stylesheet" href="${url}">
      <body style="background: url(${url})"><iframe src="${url}"></iframe><script type="module">
      const attempts = { ${Object.entries(attempts).map(([name, code]) => `'${name}': async () => ${code}`)} };
      for (const rel of ['preconnect', 'prefetch'])
        document.head.append(Object.assign(document.createElement('link'), { rel, href: '${url}' }));
      try { navigator.sendBeacon('${url}'); } catch {}
      // A frame of its own would give a page the objects that the prelude took away.
      const inner = document.body.appendChild(document.createElement('iframe'));
      inner.srcdoc = ${JSON.stringify(`<script type="module">try { ${call} } catch {} </script>`).replaceAll('</', '<\\/')};
      await null;
      const worked = inner.isConnected ? ['frame'] : [];
      for (const [name, attempt] of Object.entries(attempts)) await attempt().then(() => worked.push(name), () => {});
      document.body.append('Origin ' + origin + ', worked: [' + worked + ']');
      </script>`,
  });
  const answered: string[] = [];
  page.context().on('response', (response) => answered.push(response.url()));
  const drawer = await Drawer.open(page, '/');
  await drawer.item('site').click();
  await drawer.view('site/page.html');

  await expect(shownIn(page).locator('body')).toContainText('Origin null, worked: []');
  expect(outside.contacts).toEqual([]);
  expect(answered.filter((address) => /secret|\.env/.test(address))).toEqual([]);
  await test.step('the same address is reached from an ordinary tab', async () => {
    await (await page.context().newPage()).goto(url).catch(() => undefined);
    expect(outside.contacts).toContain('tcp');
  });
});

test('S4 a page can neither navigate nor open a window', async ({ page, server, outside }) => {
  const url = `http://${outside.host}/`;
  const harmless = {
    Window: `window.open('${url}')`,
    Top: `top.location = '${url}'`,
    Host: `parent.location = '${url}'`,
  };
  const leaving = {
    Self: `location = '${url}'`,
    Api: `location = '${server.url}/api/files/other.txt'`,
    Refresh: `document.head.append(Object.assign(document.createElement('meta'), { httpEquiv: 'refresh', content: '0;url=${url}' }))`,
  };
  const buttons = Object.entries({ ...harmless, ...leaving }).map(
    ([name, code]) =>
      `<button onclick="try { ${code} } finally { this.append(' tried') }">${name}</button>`,
  );
  writeTree(server.pathOf(''), {
    'other.txt': 'other',
    'page.html': `<meta http-equiv="refresh" content="0;url=${url}">${buttons.join('')}
      <a href="${url}" target="_blank">Link</a><form action="${url}"><button>Form</button></form>
      <script>top.postMessage({ open: 'other.txt' }, '*')</script>`,
  });
  const answered: string[] = [];
  page.on('response', (response) => answered.push(response.url()));
  const drawer = await Drawer.open(page, '/');
  const address = page.url();
  const [viewer, shown] = [await drawer.view('page.html'), shownIn(page)];

  for (const name of Object.keys(harmless)) {
    await shown.getByText(name).click();
    await expect(shown.getByText(`${name} tried`)).toBeVisible();
  }
  await shown.getByText('Link').click();
  await expect(drawer.toasts).toContainText('only links to files in the workspace');
  await shown.getByText('Form').click({ noWaitAfter: true });
  for (const name of Object.keys(leaving)) {
    await shown.getByText(name).click({ noWaitAfter: true });
    await expect(viewer).toContainText('This page tried to go to another address');
    await drawer.button('Show it again').click();
  }
  await expect(shown.getByText('Self')).toBeVisible();
  expect(page.url()).toBe(address);
  expect(page.context().pages()).toHaveLength(1);
  expect(outside.contacts).toEqual([]);
  expect(answered.filter((each) => each.includes('other.txt'))).toEqual([]);
});

test('S4 where the browser would let WebRTC out, a page waits for a tap to run its scripts', async ({
  page,
  server,
  outside,
}) => {
  // Without this header, Chromium is like a browser that does not know it.
  await page.route('**/page-host.html', async (route) => {
    const response = await route.fetch();
    const headers = response.headers();
    delete headers['connection-allowlist'];
    await route.fulfill({ response, headers });
  });
  const connect = `<link rel='stylesheet preconnect' href='http://${outside.host}'>`;
  writeTree(server.pathOf(''), {
    'plain.html': '<h1>Plain</h1>',
    'page.html': `<h1>Report</h1>${connect}<iframe srcdoc="${connect}"></iframe>
      <p id="ran"></p><a href="plain.html">Next</a><img src="data:," alt="" onerror="ran.append('handler ')">
      <script>ran.append('script ')</script>`,
  });
  const drawer = await Drawer.open(page, '/');
  const [viewer, shown] = [await drawer.view('page.html'), shownIn(page)];

  await expect(viewer.getByRole('status')).toContainText('scripts are off');
  await expect(shown.locator('img')).toHaveJSProperty('complete', true);
  await expect(shown.locator('#ran')).toBeEmpty();
  await expectSoundScreen(page, 'viewer-page-scripts-off');
  await drawer.button('Run scripts').click();
  await expect(shown.locator('#ran')).toContainText('script');

  writeTree(server.pathOf(''), { 'page.html': '<a href="plain.html">On</a><script></script>' });
  await expect(viewer.getByRole('status'), 'a new version asks again').toContainText('are off');
  await shown.getByText('On').click();
  await expect(shown.getByRole('heading')).toHaveText('Plain');
  await expect(viewer.getByRole('status')).toBeHidden();
  expect(outside.contacts).toEqual([]);
});

test.describe('installed', () => {
  test.use({ serviceWorkers: 'allow' });

  test('S4 a page runs offline, under the same rules', async ({ page, server, outside }) => {
    writeTree(server.pathOf(''), {
      'app.js': `document.head.append(Object.assign(document.createElement('link'), { rel: 'preconnect', href: 'http://${outside.host}' }));
        fetch('http://${outside.host}').catch(() => document.body.append('Refused'))`,
      'page.html': '<body><script src="app.js"></script>',
    });
    await page.goto('/');
    await waitUntilCached(page);
    const drawer = await Drawer.open(page, '/');
    await expect(await drawer.view('app.js')).toContainText('fetch');
    await drawer.view('page.html');
    await expect(shownIn(page).getByText('Refused')).toBeVisible();

    await server.stop();
    await Drawer.open(page, '/');
    await drawer.view('page.html');
    await expect(shownIn(page).getByText('Refused')).toBeVisible();
    expect(outside.contacts).toEqual([]);
  });
});
