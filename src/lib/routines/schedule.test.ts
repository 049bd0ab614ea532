import { expect, test } from 'vitest';
import { cronOf, OTHER, scheduleOf } from './schedule';

test.each([
  ['5 7 * * *', { repeat: 'Every day', time: '07:05' }],
  ['30 17 * * 1-5', { repeat: 'Monday to Friday', time: '17:30' }],
  ['0 9 * * 0', { repeat: 'Every week', weekday: '0' }],
  ['0 0 L * *', { repeat: 'Every month', date: 'L', time: '00:00' }],
  ['0 * * * *', { repeat: 'Every hour' }],
  ['0 9 31 * *', { repeat: OTHER }],
  ['*/5 9 * * mon', { repeat: OTHER }],
])('the form shows "%s" as it is meant, and gives it back unchanged', (cron, shown) => {
  expect(scheduleOf(cron)).toMatchObject(shown);
  expect(cronOf(scheduleOf(cron))).toBe(cron);
});
