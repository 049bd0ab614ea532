import { test as base } from '../support/fixtures';
import { startRealModel, type Program, type RealModel } from './servers';

export { expect } from '../support/fixtures';

/** The browser fixtures, with Holdall connected to the project's `real` server. */
export const test = base.extend<object, { program: Program; real: RealModel }>({
  program: ['Ollama', { option: true, scope: 'worker' }],

  real: [
    async ({ program }, use) => {
      const real = await startRealModel(program);
      await use(real);
      await real.stop();
    },
    { scope: 'worker', timeout: 30 * 60_000 },
  ],

  serverOptions: ({ real }, use) => use({ env: real.env }),
});
