// A chat as a Markdown file: the words of one branch, with a line for each piece of work.
import { commandOf, eventOf } from '#protocol/chat-events';
import { HoldallError } from '#protocol/errors';
import type { Session } from '$lib/session/session.svelte';
import { handOver } from '$lib/ui/hand-over';
import type { Chat } from './chat.svelte';
import { closeCode } from './messages/cut-text';
import { callsIn, sectionsOf, type Section } from './messages/sections';
import { summarize } from './messages/step-labels';
import { advance, branchThrough, EMPTY_TRANSCRIPT, type Transcript, type Turn } from './transcript';

export async function exportChat(
  { id, title }: { id: string; title: string },
  chat: Chat,
  session: Session,
): Promise<void> {
  const whole = await readWhole(id, session);
  const turns = id === chat.id && chat.turns.length > 0 ? chat.turns : branchThrough(whole);
  await handOver(`${title}.md`, `${[`# ${title}`, ...turns.flatMap(blocksOf)].join('\n\n')}\n`);
}

function blocksOf({ message: { text, attachments }, runs }: Turn): string[] {
  const isDirect = commandOf(text) !== undefined;
  const ending = runs.at(-1)?.ending;
  return [
    '## You',
    listed('Attached', attachments),
    isDirect ? fenced(text) : closeCode(text),
    '## Agent',
    ...sectionsOf(runs).map((section) => blockOf(section, isDirect)),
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
