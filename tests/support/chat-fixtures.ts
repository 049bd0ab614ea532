import type { Provider } from '#protocol/model';
import { test as base } from './fixtures';
import { ScriptedModel } from './model/server';

export { DESKTOP, expect, PHONE } from './fixtures';

/** The browser fixtures, with the server connected to a scripted `model`. */
export const test = base.extend<{ provider: Provider; model: ScriptedModel }>({
  provider: ['anthropic', { option: true }],

  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  model: async ({}, use) => {
    const model = await ScriptedModel.start();
    await use(model);
    await model.close();
  },

  serverOptions: ({ model, provider }, use) => use({ env: model.env(provider) }),
});
