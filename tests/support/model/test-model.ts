import { onTestFinished } from 'vitest';
import { ScriptedModel } from './server';

/** A scripted model for the length of the running Vitest test. */
export async function testModel() {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  return model;
}
