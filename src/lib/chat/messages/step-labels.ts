// What a tool call is called in the chat: plain words, in the tense of what has happened.
import { formatCount, formatName } from '#protocol/format';
import type { ToolName } from '#protocol/tools';
import type { Call } from '../run';

/** A `blocked` command did run, but the sandbox refused a connection of it. */
export type Outcome = 'done' | 'failed' | 'stopped' | 'denied' | 'blocked';

interface Wording {
  /** For a call that has not happened, or not to its end. */
  plain: string;
  doing: string;
  done: string;
  /** What several calls are counted in, after the verb of `done`. */
  noun?: string;
}

const WORDINGS: Record<ToolName, Wording> = {
  ReadFile: { plain: 'Read', doing: 'Reading', done: 'Read', noun: 'file' },
  WriteFile: { plain: 'Write', doing: 'Writing', done: 'Wrote', noun: 'file' },
  EditFile: { plain: 'Edit', doing: 'Editing', done: 'Edited', noun: 'file' },
  SavePdf: { plain: 'Save as PDF', doing: 'Saving as PDF', done: 'Saved as PDF' },
  EditCells: {
    plain: 'Edit cells',
    doing: 'Editing cells in',
    done: 'Edited cells in',
    noun: 'workbook',
  },
  ListFiles: { plain: 'List files', doing: 'Listing files', done: 'Listed files', noun: 'folder' },
  SearchFiles: { plain: 'Search files', doing: 'Searching files', done: 'Searched files' },
  SearchChats: { plain: 'Search chats', doing: 'Searching chats', done: 'Searched chats' },
  Remember: { plain: 'Remember', doing: 'Proposing to remember', done: 'Proposed to remember' },
  ProposeRoutine: {
    plain: 'Propose a routine',
    doing: 'Proposing the routine',
    done: 'Proposed the routine',
  },
  RunPython: { plain: 'Run Python', doing: 'Running Python', done: 'Ran Python' },
  ExecuteCommand: {
    plain: 'Run a command',
    doing: 'Running a command',
    done: 'Ran a command',
    noun: 'command',
  },
  ReadSkill: {
    plain: 'Read a skill',
    doing: 'Reading a skill',
    done: 'Read a skill',
    noun: 'skill',
  },
  FetchUrl: { plain: 'Fetch', doing: 'Fetching', done: 'Fetched', noun: 'page' },
};

export function outcomeOf({ result }: Call): Outcome | undefined {
  return result && (result.halted ?? (result.isError ? 'failed' : 'done'));
}

/** Any other tool is named in words: `mail__send_draft` as “send draft” of mail. */
export function wordingOf(name: string): Wording {
  if (Object.hasOwn(WORDINGS, name)) return WORDINGS[name as ToolName];
  const [tool = '', server] = name.split('__', 2).reverse();
  const what = formatName(tool) + (server ? ` of ${server}` : '');
  return { plain: `Use ${what}`, doing: `Using ${what}`, done: `Used ${what}` };
}

/** "Read 30 files, ran Python twice · 1 failed". A file that was read in parts counts once. */
export function summarize(calls: Call[]): string {
  const done = calls.filter((call) => ['done', 'blocked'].includes(outcomeOf(call) ?? ''));
  const deeds = [...new Set(done.map(({ name }) => name))].map((name, at) => {
    const { size } = new Set(done.filter((call) => call.name === name).map(objectOf));
    const deed = deedOf(wordingOf(name), size);
    return at === 0 ? deed : deed.charAt(0).toLowerCase() + deed.slice(1);
  });
  const mishaps = (['failed', 'denied', 'stopped', 'blocked'] as const).flatMap((outcome) => {
    const { length } = calls.filter((call) => outcomeOf(call) === outcome);
    const count = outcome === 'blocked' ? formatCount(length, 'connection') : length;
    return length > 0 ? `${count} ${outcome}` : [];
  });
  const start = deeds.join(', ') || formatCount(calls.length, 'step');
  return mishaps.length > 0 ? `${start} · ${mishaps.join(', ')}` : start;
}

function deedOf({ done, noun }: Wording, count: number): string {
  if (!noun) return done + (['', ' twice'][count - 1] ?? ` ${count} times`);
  return `${done.split(' ')[0]} ${count === 1 ? `a ${noun}` : formatCount(count, noun)}`;
}

function objectOf(call: Call): unknown {
  const isOnFile = /^((Read|Write|Edit)File|EditCells)$/.test(call.name);
  return (isOnFile && (call.input as { path?: string }).path) || call;
}
