// A routine's `when`: whether it is sound, what it says in words, and its times.
import { Cron } from 'croner';
import cronstrue from 'cronstrue';
import { HoldallError, messageOf } from '#protocol/errors';
import { isWithin } from '#protocol/paths';
import type { RoutineFields, RoutineInput, Times } from '#protocol/routines';
import { parsePath, ROOT } from '../workspace/path';
import type { RoutineDeps } from './deps';

type When = RoutineFields['when'];

const refusal = (message: string): HoldallError => new HoldallError('bad-request', message);

/** Gives it as it is stored: a folder as the disk spells it, and without links. */
export async function checkWhen(
  { when: { cron, timeZone, folder: typed, glob }, projectId }: RoutineInput,
  { workspace, projects, clock }: RoutineDeps,
): Promise<When> {
  const home = await projects.folderOf(projectId ?? undefined);
  if (cron && timeZone && typed === undefined) return checkTimes({ cron, timeZone }, clock.now());
  if (cron || typed === undefined)
    throw refusal('"when" needs either "cron" and "timeZone", or "folder"');
  const path = parsePath(typed, workspace.root.location);
  const found = (await workspace.find(path))?.entry;
  const folder = await workspace.root.resolve(found?.path ?? path);
  if (folder === ROOT) throw refusal('Name a folder to watch, not the whole workspace');
  if (!isWithin(folder, home)) {
    throw refusal(`The folder ${path} is outside ${home}, which is all that its project can reach`);
  }
  if (!found || found.kind === 'folder') return { folder, glob };
  throw new HoldallError('not-a-folder', `${folder} is a file, not a folder`);
}

function checkTimes(times: Times, now: number): Times {
  const { cron, timeZone } = times;
  try {
    offsetAt(now, timeZone);
  } catch {
    throw refusal(`"${timeZone}" is not a time zone. Give one such as Europe/Berlin`);
  }
  try {
    inWords(times);
    if (nextTimes(times, now, 1).length > 0) return times;
  } catch (error) {
    const cause = messageOf(error).replace(/^\w+: |\.$/g, '');
    throw refusal(`"${cron}" is not a time in cron's form, such as "0 9 * * 1": ${cause}`);
  }
  throw refusal(`The time "${cron}" never comes`);
}

export function inWords(when: When): string {
  if ('folder' in when) {
    return `When a file${when.glob ? ` like ${when.glob}` : ''} arrives in ${when.folder}`;
  }
  const words = cronstrue.toString(when.cron, { verbose: true, use24HourTimeFormat: true });
  return words.replace(', only on ', ', every ');
}

/** A time of day comes once on the night of a clock change, and an interval keeps its pace (R2). */
export function nextTimes(when: When, after: number, count: number): number[] {
  if (count === 0 || 'folder' in when) return [];
  // By default croner takes "at 2 and at 14" for an interval, and skips or doubles the first.
  const options = { mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard' } as const;
  const nextIn = (zone: { timezone: string } | { utcOffset: number }): number =>
    new Cron(when.cron, { ...options, ...zone }).nextRun(new Date(after))?.getTime() ?? Infinity;
  let next = nextIn({ timezone: when.timeZone });
  if (next === Infinity) return [];
  // It also drops a time in a skipped hour that ends at midnight, as in Greenland.
  const utcOffset = offsetAt(after, when.timeZone);
  const unchanged = nextIn({ utcOffset });
  if (unchanged < next && offsetAt(unchanged, when.timeZone) > utcOffset) next = unchanged;
  return [next, ...nextTimes(when, next, count - 1)];
}

/** In minutes. */
function offsetAt(time: number, timeZone: string): number {
  const text = new Date(time).toLocaleString('en', { timeZone, timeZoneName: 'longOffset' });
  const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(text) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
}
