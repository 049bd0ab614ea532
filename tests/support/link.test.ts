import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Link, type LinkShape } from './link';

async function linkToEcho(shape?: LinkShape) {
  const echo = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => socket.destroy()).pipe(socket);
  });
  await once(echo.listen(0, '127.0.0.1'), 'listening');
  const link = await Link.open((echo.address() as AddressInfo).port, shape);
  onTestFinished(async () => {
    await link.close();
    echo.close();
  });
  const open = () => connect(link.port, '127.0.0.1');
  return { link, open, roundTrip: (bytes: Uint8Array | string) => buffer(open().end(bytes)) };
}

test('a shaped link delivers every byte in order, and counts them', async () => {
  const { link, roundTrip } = await linkToEcho({ bitsPerSecond: 100e6, roundTripMs: 20 });
  const bytes = randomBytes(2_000_000);
  expect((await roundTrip(bytes)).equals(bytes)).toBe(true);
  expect([link.bytesUp, link.bytesDown]).toEqual([bytes.length, bytes.length]);
});

test('a stalled link holds the rest back until it is restored', async () => {
  const { link, roundTrip } = await linkToEcho();
  const stalled = link.stallAfter(1_000_000);
  const echoed = roundTrip(new Uint8Array(8_000_000));
  await stalled;
  await expect.poll(() => link.bytesDown).toBeGreaterThanOrEqual(1_000_000);
  expect(link.bytesUp).toBeLessThan(1_100_000);
  link.restore();
  expect((await echoed).length).toBe(8_000_000);
});

test('a silent connection stays open and carries nothing, while a new one works', async () => {
  const { link, open, roundTrip } = await linkToEcho();
  const sleeper = open().on('error', () => sleeper.destroy());
  sleeper.write('a');
  await once(sleeper, 'data');
  link.goSilent();
  sleeper.write('lost');

  expect(`${await roundTrip('new')}`).toBe('new');
  expect([link.bytesUp, sleeper.destroyed]).toEqual([4, false]);
});

test('a refusing link turns connections away, and an idle limit closes quiet ones', async () => {
  const { link, open, roundTrip } = await linkToEcho();
  link.refuse();
  await expect(roundTrip('a')).rejects.toThrow(/ECONNRESET|EPIPE/);
  link.restore();
  link.shape({ idleMs: 50 });
  expect(await buffer(open())).toHaveLength(0);
});
