import { randomInt } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { BLOCK_BYTES, KiB } from '#protocol/limits';
import { expect, test as base } from '../support/fixtures';
import {
  NOTHING_UNSENT,
  pick,
  sha256Of,
  stagedNames,
  unsentRecords,
  uploadedNames,
  writeRandomFile,
} from '../support/uploads';
import { Evidence } from './evidence';

const test = base.extend<{ evidence: Evidence }>({
  evidence: async ({ server, profile }, use, testInfo) => {
    const evidence = new Evidence(testInfo, server, profile);
    await use(evidence);
    if (testInfo.status === 'passed') return;
    await profile.kill();
    evidence.keepAll();
  },
});

const ROUNDS = Number(process.env.ROUNDS ?? 100);
const DRAFT = 'This draft outlives every kill';
const VICTIMS = ['server', 'browser', 'both'] as const;

/** Three drops of one chip each, by the chip's title. No two nearby rounds share a title. */
function writeDrops(folder: string, round: number) {
  const file = (name: string, size: number) => writeRandomFile(folder, `${round}-${name}`, size);
  const batch = Array.from({ length: 13 + (round % 100) }, (_, n) =>
    file(`${n}.txt`, randomInt(8, 9000)),
  );
  return new Map([
    [`${round}-large.bin`, [file('large.bin', randomInt(BLOCK_BYTES, 4 * BLOCK_BYTES))]],
    [`${round}-medium.bin`, [file('medium.bin', randomInt(30 * KiB, 900 * KiB))]],
    [`${batch.length} files`, batch],
  ]);
}

function readChips(page: Page) {
  return page.getByTestId('chip').evaluateAll((chips) =>
    chips.map((chip) => ({
      title: chip.querySelector('[data-testid="chip-remove"]')!.ariaLabel!.replace(/^\w+ /, ''),
      isSaved: chip.dataset.saved === 'true',
      isUnfinished: ['queued', 'uploading'].includes(chip.dataset.state!),
    })),
  );
}

/** Gives what the failed ones said. */
function closeEndedChips(page: Page) {
  return page
    .locator('[data-testid="chip"]:is([data-state="done"], [data-state="error"])')
    .evaluateAll((chips) =>
      chips.flatMap((chip) => {
        chip.querySelector<HTMLElement>('[data-testid="chip-remove"]')!.click();
        return chip.dataset.state === 'error' ? [chip.textContent.replace(/\s+/g, ' ')] : [];
      }),
    );
}

test(`U2 U3 U4 every saved file arrives whole and once through ${ROUNDS} kills`, async ({
  server,
  link,
  profile,
  scratch,
  evidence,
}) => {
  test.setTimeout(ROUNDS * 20_000 + 600_000);
  const hashes = new Map<string, string>();
  const drops = new Map<string, string[]>();
  const promised = new Set<string>();
  const { history } = evidence;
  let killsMidUpload = 0;
  link.shape({ bitsPerSecond: 40e6, roundTripMs: 10 });
  let page = await profile.open(link.url);
  await page.getByTestId('composer').fill(DRAFT);

  for (let round = 0; round < ROUNDS; round++) {
    mkdirSync(join(scratch, 'originals'), { recursive: true });
    history.push(...(await closeEndedChips(page)));
    for (const [title, paths] of writeDrops(join(scratch, 'originals'), round)) {
      for (const path of paths) hashes.set(basename(path), await sha256Of(path));
      drops.set(title, paths);
      await pick(page, ...paths);
    }
    await sleep(randomInt(2500));

    const chips = await readChips(page);
    const victim = VICTIMS[randomInt(VICTIMS.length)];
    await Promise.all([
      victim !== 'browser' && server.kill(),
      victim !== 'server' && profile.kill(),
    ]);
    history.push(
      `${new Date().toISOString()} round ${round}: killed ${victim} at ${JSON.stringify(chips)}`,
    );
    if (chips.some((chip) => chip.isUnfinished)) killsMidUpload++;
    for (const { title } of chips.filter((chip) => chip.isSaved)) {
      for (const path of drops.get(title)!) promised.add(basename(path));
    }

    if (victim !== 'browser') await server.start();
    if (victim !== 'server') {
      rmSync(join(scratch, 'originals'), { recursive: true });
      evidence.keepKilledBrowser();
      page = await profile.open(link.url);
      await expect(page.getByTestId('composer'), `after round ${round}`).toHaveValue(DRAFT);
    }
  }

  link.shape({});
  await expect(page.getByText('Online')).toBeVisible();
  await expect(async () => {
    history.push(...(await closeEndedChips(page)));
    expect(await unsentRecords(page)).toEqual(NOTHING_UNSENT);
  }).toPass({ timeout: 300_000 });

  const arrived = uploadedNames(server.layout);
  for (const name of arrived) {
    expect(await sha256Of(server.pathOf(`temp/${name}`)), name).toBe(hashes.get(name));
  }
  const lost = [...promised].filter((name) => !arrived.includes(name));
  expect(lost).toEqual([]);
  expect(stagedNames(server.layout)).toEqual([]);
  expect(killsMidUpload, 'kills that hit an upload').toBeGreaterThan(ROUNDS / 2);
  expect(promised.size, 'files that were seen to be saved').toBeGreaterThan(hashes.size / 3);
  console.log({
    killsMidUpload,
    picked: hashes.size,
    saved: promised.size,
    arrived: arrived.length,
  });
});
