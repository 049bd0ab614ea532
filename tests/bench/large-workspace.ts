import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { layoutOf } from '../../server/storage/layout';
import { settle } from './contender';
import { Holdall } from './holdall';
import { duration, median, timed, type Benchmark } from './report';
import { Scope } from './scope';

/** A fifth of the files are in `crowded/`, and the rest in folders of a hundred. */
export function fill(workspace: string, count: number) {
  for (let n = 0; n < count; n++) {
    const folder = n < count / 5 ? 'crowded' : `tree/${Math.floor(n / 1e4)}/${Math.floor(n / 100)}`;
    const path = join(workspace, folder, `note-${n}.txt`);
    if (n % 100 === 0) mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `Note ${n}\n`);
  }
}

/** The mean time of a frame, while each scrolls the tree by three rows. Runs in the page. */
async function scrollTree(tree: Element) {
  const frames = 120;
  const start = await new Promise<number>((resolve) => requestAnimationFrame(resolve));
  let end = start;
  for (let frame = 0; frame < frames; frame++) {
    tree.scrollBy(0, 90);
    end = await new Promise<number>((resolve) => requestAnimationFrame(resolve));
  }
  if (tree.scrollTop === 0) throw new Error('The tree did not scroll');
  tree.scrollTo(0, 0);
  return (end - start) / frames;
}

async function measure(scope: Scope, count: number, rounds: number) {
  const dir = scope.folder();
  fill(layoutOf(dir).workspace, count);
  const { server, tab } = await Holdall.open(scope, undefined, { dir });
  const { page } = tab;
  const repeat = async (lap: () => Promise<number>) => {
    const samples = [];
    for (let round = 0; round < rounds; round++) samples.push(await lap());
    return median(samples);
  };
  const timeClick = (target: string, result: string) =>
    tab.time('click', () => page.click(target), result);
  const item = (path: string) => `[data-testid="tree-item"][data-path="${path}"]`;

  const turn = async () => {
    await page.click('[data-testid="new-chat"]');
    await page.waitForSelector('[data-testid="message"]', { hidden: true });
    await page.type('[data-testid="composer"]', '!true');
    return timeClick('[data-testid="send"]', '[data-role="assistant"][data-state="done"]');
  };
  await turn();
  await settle();
  const laterTurn = await repeat(turn);

  const folderTimes: number[] = [];
  const frameTimes: number[] = [];
  const drawer = await repeat(async () => {
    await page.reload();
    await page.waitForSelector('[data-testid="drawer-toggle"]');
    const elapsed = await timeClick('[data-testid="drawer-toggle"]', item('crowded'));
    await settle();
    folderTimes.push(await timeClick(item('crowded'), item('crowded/note-0.txt')));
    frameTimes.push(await page.$eval('[role="tree"]', scrollTree));
    await page.locator(item('crowded')).click();
    await page.click('[data-testid="drawer-toggle"]');
    return elapsed;
  });
  const search = await repeat(() =>
    timed(() => server.json('GET', `/api/workspace/search?q=note-${count - 1}.txt`)),
  );
  const start = await repeat(async () => {
    await server.stop();
    return timed(() => server.start());
  });

  return {
    'Starting the server': start,
    'Opening the drawer': drawer,
    'Opening the folder that holds a fifth of them': median(folderTimes),
    'A frame while scrolling in it': median(frameTimes),
    'A search by name': search,
    'A turn with nothing changed': laterTurn,
  };
}

export const largeWorkspace: Benchmark = async (_, rounds) => {
  const small = await Scope.run((scope) => measure(scope, 10_000, rounds));
  const large = await Scope.run((scope) => measure(scope, 100_000, rounds));
  return (Object.keys(large) as (keyof typeof large)[]).map((work) => ({
    work: `${work}, with 100,000 files and 10,000`,
    result: `${duration(large[work])} and ${duration(small[work])}`,
  }));
};
