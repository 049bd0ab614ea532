import { expect, test } from 'vitest';
import { nextTimes } from './when';

test.each([
  // The hour from 02:00 is skipped, and then repeated.
  ['30 2 * * *', 'Europe/Berlin', '03-28T12:00', '03-29T01:00 03-30T00:30'],
  ['30 2,14 * * *', 'Europe/Berlin', '03-28T20:00', '03-29T01:00 03-29T12:30'],
  ['30 2 * * *', 'Europe/Berlin', '10-24T12:00', '10-25T00:30 10-26T01:30'],
  ['30 2,14 * * *', 'Europe/Berlin', '10-24T20:00', '10-25T00:30 10-25T13:30'],
  ['30 2 * * *', 'Europe/Berlin', '10-25T01:10', '10-26T01:30'],
  ['0 * * * *', 'Europe/Berlin', '10-24T23:30', '10-25T00:00 10-25T01:00 10-25T02:00'],
  ['0 * * * *', 'Europe/Berlin', '03-28T23:30', '03-29T00:00 03-29T01:00 03-29T02:00'],
  ['0 9 * * 1', 'America/New_York', '03-01T00:00', '03-02T14:00 03-09T13:00'],
  ['0 0 * * *', 'America/Santiago', '09-05T12:00', '09-06T04:00 09-07T03:00'],
  ['15 2 * * *', 'Australia/Lord_Howe', '10-03T05:00', '10-03T15:30 10-04T15:15'],
  ['30 23 * * 6', 'America/Nuuk', '03-23T00:00', '03-29T01:30 04-05T00:30'],
])('R2 "%s" in %s after %s comes at %s UTC', (cron, timeZone, after, expected) => {
  const count = expected.split(' ').length;
  const times = nextTimes({ cron, timeZone }, Date.parse(`2026-${after}Z`), count);
  expect(times.map((at) => new Date(at).toISOString().slice(5, 16)).join(' ')).toBe(expected);
});
