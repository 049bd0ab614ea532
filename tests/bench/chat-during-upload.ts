import { setTimeout as sleep } from 'node:timers/promises';
import { MiB } from '#protocol/limits';
import { ScriptedModel } from '../support/model/server';
import { writeRandomFile } from '../support/uploads';
import { Holdall } from './holdall';
import { duration, median, type Benchmark } from './report';

const MOST_EXTRA_MS = 500;

/** From Send until the model's whole answer shows. */
export const chatDuringUpload: Benchmark = async (scope, rounds) => {
  const model = await ScriptedModel.start();
  scope.defer(() => model.close());
  const { tab, link } = await Holdall.open(scope, {}, { env: model.env() });
  link!.shape({ bitsPerSecond: 2e6, roundTripMs: 50 });

  const ask = async () => {
    await tab.page.click('[data-testid="new-chat"]');
    await tab.page.waitForSelector('[data-testid="message"]', { hidden: true });
    await tab.page.type('[data-testid="composer"]', 'Are you there?');
    const send = () => tab.page.click('[data-testid="send"]');
    return tab.time('click', send, '[data-role="assistant"][data-state="done"]');
  };
  const sample = async () => {
    const samples = [];
    for (let round = 0; round < 2 * rounds; round++) samples.push(await ask());
    return median(samples);
  };

  const idle = await sample();
  // The chip stays in this chat's draft, and the questions go to new chats.
  await tab.pick([writeRandomFile(scope.folder(), 'film.bin', 64 * MiB)]);
  await sleep(3000);
  link!.resetCounts();
  const start = performance.now();
  const busy = await sample();
  const load = (8 * link!.bytesUp) / (performance.now() - start) / 1000;
  return [
    {
      work: `A chat round trip while an upload takes ${load.toFixed(1)} of 2 Mbit/s`,
      result: `${duration(busy)} against ${duration(idle)} idle`,
      target: `≤ ${MOST_EXTRA_MS} ms more`,
      isMet: busy - idle <= MOST_EXTRA_MS,
    },
  ];
};
