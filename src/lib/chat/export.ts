// A chat as Markdown: the words of one branch, with a line for each piece of work.
import { commandOf, eventOf } from '#protocol/chat-events';
import { HoldallError } from '#protocol/errors';
import { encoded } from '#protocol/place';
import type { Session } from '$lib/session/session.svelte';
import { picturesIn } from '$lib/ui/markdown/links';
import { isPicture } from '$lib/workspace/model/media';
import type { Part, Writing } from '$lib/workspace/model/portable';
import type { Chat } from './chat.svelte';
import { closeCode } from './messages/cut-text';
import { callsIn, sectionsOf, textIn, type Section } from './messages/sections';
import { summarize } from './messages/step-labels';
import { advance, branchThrough, EMPTY_TRANSCRIPT, type Transcript, type Turn } from './transcript';

/** Of those attached to a message, and again of those that its answer made. */
const MOST_PICTURES = 20;

export async function writingOf(
  { id, title, top }: { id: string; title: string; top?: string },
  chat: Chat,
  session: Session,
): Promise<Writing> {
  const whole = await readWhole(id, session);
  const turns = id === chat.id && chat.turns.length > 0 ? chat.turns : branchThrough(whole);
  return { title, top, parts: [{ text: `# ${title}` }, ...turns.map((turn) => partOf(turn, top))] };
}

function partOf(turn: Turn, top = ''): Part {
  return { text: blocksOf(turn, top).join('\n\n'), asOf: turn.runs.at(-1)?.ending?.at };
}

function blocksOf({ message: { text, attachments }, runs }: Turn, top: string): string[] {
  const isDirect = commandOf(text) !== undefined;
  const sections = sectionsOf(runs);
  const shown = picturesIn(textIn(sections), top);
  const made = runs.flatMap((run) => run.changes?.changes ?? []);
  const ending = runs.at(-1)?.ending;
  return [
    '## You',
    listed('Attached', attachments),
    ...pictured(attachments),
    isDirect ? fenced(text) : closeCode(text),
    '## Agent',
    ...sections.map((section) => blockOf(section, isDirect)),
    ...pictured(made.filter(({ path, change }) => change !== 'deleted' && !shown.includes(path))),
    ending && 'question' in ending ? closeCode(ending.question.text) : '',
    ending && 'problem' in ending ? `> ${ending.problem.message}` : '',
    ending?.outcome === 'stopped' || ending?.outcome === 'interrupted' ? '> Stopped.' : '',
  ].filter(Boolean);
}

function blockOf(section: Section, isDirect: boolean): string {
  switch (section.kind) {
    case 'text':
      return closeCode(section.text);
    case 'note':
      return `> ${section.text}`;
    case 'changes':
      return listed('Changed', section.run.changes?.changes ?? []);
    case 'work': {
      const calls = callsIn(section.items);
      return isDirect ? fenced(calls[0]?.result?.text ?? '') : `> ${summarize(calls)}`;
    }
    default:
      return '';
  }
}

function listed(label: string, files: { path: string }[]): string {
  const paths = files.map(({ path }) => path.replace(/[\\`*_[\]<>$~&]/g, '\\$&'));
  return paths.length > 0 ? `> ${label}: ${paths.join(', ')}` : '';
}

function pictured(files: { path: string }[]): string[] {
  return files
    .filter(({ path }) => isPicture(path))
    .slice(0, MOST_PICTURES)
    .map(({ path }) => `![](/${path.split('/').map(encoded).join('/')})`);
}

function fenced(code: string): string {
  let fence = '```';
  while (code.includes(fence)) fence += '`';
  return `${fence}\n${code}\n${fence}`;
}

function readWhole(id: string, session: Session): Promise<Transcript> {
  const lastSeq = session.view.conversations.find((known) => known.id === id)?.lastSeq ?? 0;
  let transcript = EMPTY_TRANSCRIPT;
  return new Promise((resolve, reject) => {
    const stop = session.sync.follow(id, (entries) => {
      transcript = entries.map(eventOf).reduce(advance, transcript);
      if ((entries.at(-1)?.seq ?? 0) >= lastSeq) resolve(transcript);
      else if (session.isOnline) return;
      else
        reject(
          new HoldallError(
            'unreachable',
            'Part of this chat is not on this device. Export it when you are connected.',
          ),
        );
      stop();
    });
  });
}
