import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { expect, test, type Page } from '@playwright/test';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/**
 * Nothing sticks out sideways, and axe finds nothing serious in either theme.
 * With `SCREENSHOTS=FOLDER` it also saves a picture in each, for a person to look at.
 */
export function expectSoundScreen(page: Page, name: string) {
  return test.step(name, async () => {
    const { width } = page.viewportSize()!;
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
      const folder = process.env.SCREENSHOTS;
      if (folder)
        await page.screenshot({ path: join(folder, `${width}-${name}-${colorScheme}.png`) });

      // The builder would send a megabyte of script twice for each check, to a page that has it.
      if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
      const axe = new AxeBuilder({ page, axeSource: page.frames().length === 1 ? ';' : AXE })
        .setLegacyMode()
        .options({ resultTypes: ['violations'] });
      // The themes differ in colour alone.
      if (colorScheme === 'dark') axe.withRules(['color-contrast', 'link-in-text-block']);
      const serious = (await axe.analyze()).violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .map(({ id, nodes }) => [id, nodes.map(({ html }) => html)]);
      expect.soft(serious, `${name}, ${colorScheme}`).toEqual([]);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}
