// Real Whisper weights, installed as an owner installs them, and a person reading Jane Austen.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { answers, attach, say } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { silence } from '../support/media';
import { reading } from '../support/model/steps';
import { openSettings } from '../support/pwa';
import { readFileAt } from '../support/read-file';
import { expectSoundScreen } from '../support/screens';

/** From LibriVox, in Debian's pocketsphinx-testdata. */
const SPEECH =
  '/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav';
const WORDS = /leisure to consider how much there might be/i;
const MODEL = process.env.HOLDALL_SPEECH_MODEL ?? 'openai/whisper-tiny';

/** Saves the speech once for each `starts`, in seconds, with the FFmpeg that Whisper brings. */
const ENCODE = `
import sys; packages, source, target, codec, *starts = sys.argv[1:]; sys.path.insert(0, packages)
import av, numpy as np
speech = np.concatenate([frame.to_ndarray()[0] for frame in av.open(source).decode(audio=0)])
sound = np.zeros(int(starts[-1]) * 16000 + len(speech), np.int16)
for start in starts: sound[int(start) * 16000:][:len(speech)] = speech
with av.open(target, 'w') as output:
    stream = output.add_stream(codec, rate=16000 if codec == 'flac' else 48000)
    frame = av.AudioFrame.from_ndarray(sound[None], format='s16', layout='mono')
    frame.rate = 16000
    output.mux(stream.encode(frame) + stream.encode(None))`;

test('a voice memo is transcribed, with times, once the owner agrees to Whisper', async ({
  page,
  server,
  model,
}) => {
  await server.restart({ env: { HOLDALL_SPEECH_MODEL: MODEL } });
  const read = async (path: string) => (await readFileAt(server, { path })).text;
  model.script(reading(['temp/memo.wav']), 'Heard it');
  await page.goto('/');
  await openSettings(page, 'Files');
  await expect(page.getByText('Whisper is not installed')).toBeVisible();
  await expectSoundScreen(page, 'whisper-missing');
  await page.keyboard.press('Escape');

  await page.setViewportSize(PHONE.viewport);
  await attach(page, { 'memo.wav': readFileSync(SPEECH) });
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  await say(page, 'What does it say?');
  await expect(page.getByTestId('approval')).toContainText(MODEL);
  await expectSoundScreen(page, 'whisper-question');
  await page.getByRole('button', { name: 'Allow once' }).click();
  await expect(answers(page)).toContainText('Heard it');

  expect(await server.json('GET', '/api/settings/speech')).toMatchObject({ state: 'installed' });
  const memo = await read('temp/memo.wav');
  expect(memo).toMatch(/^\[Transcribed by .* Length 0:07\. Language: en\]\n\[0:00\] /);
  expect(memo).toMatch(WORDS);

  const folder = join(server.layout.state, 'speech');
  const packages = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith('python'))!,
  );
  const encode = (name: string, codec: string, ...starts: string[]) =>
    execFileSync('python3', [
      '-c',
      ENCODE,
      packages,
      SPEECH,
      server.pathOf(name),
      codec,
      ...starts,
    ]);
  const CODECS = { m4a: 'aac', mp3: 'libmp3lame', ogg: 'libopus', webm: 'libopus' };
  for (const [extension, codec] of Object.entries(CODECS)) {
    encode(`memo.${extension}`, codec, '0');
    expect.soft(await read(`memo.${extension}`), extension).toMatch(WORDS);
  }

  encode('long.flac', 'flac', '0', '660');
  expect
    .soft(await read('long.flac'))
    .toMatch(/\n\[0:00\] .*leisure[^]*\n\[1(0:59|1:00)\] .*leisure/);

  writeFileSync(server.pathOf('quiet.wav'), silence(5));
  expect.soft(await read('quiet.wav')).toContain('[No speech was heard]');
  writeFileSync(
    server.pathOf('cut.m4a'),
    readFileSync(server.pathOf('memo.m4a')).subarray(0, 9000),
  );
  expect.soft(await read('cut.m4a')).toContain('damaged or cut off');
});
