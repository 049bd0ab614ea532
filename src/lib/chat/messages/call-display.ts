import Code from '@lucide/svelte/icons/code';
import FilePen from '@lucide/svelte/icons/file-pen';
import FilePlus from '@lucide/svelte/icons/file-plus';
import FileText from '@lucide/svelte/icons/file-text';
import FolderOpen from '@lucide/svelte/icons/folder-open';
import Globe from '@lucide/svelte/icons/globe';
import Repeat from '@lucide/svelte/icons/repeat';
import Search from '@lucide/svelte/icons/search';
import Sparkles from '@lucide/svelte/icons/sparkles';
import Terminal from '@lucide/svelte/icons/terminal';
import Wrench from '@lucide/svelte/icons/wrench';
import type { ToolCall } from '#protocol/chat-events';
import { extensionOf } from '#protocol/extensions';
import type { ToolName } from '#protocol/tools';
import type { Icon } from '$lib/ui/icon';

export interface CallDisplay {
  icon: Icon;
  /** What the call is about, on one line. */
  subject: string;
  /** The input, in the form that reads best. */
  code: string;
  language: string;
}

/** A model may leave out any parameter, or give it another type. */
type Parameters = Partial<Record<string, string>>;

const DISPLAYS: Record<ToolName, (input: Parameters) => Partial<CallDisplay>> = {
  ReadFile: ({ path }) => ({ icon: FileText, subject: path }),
  SavePdf: ({ path }) => ({ icon: FilePlus, subject: path }),
  ListFiles: ({ path }) => ({ icon: FolderOpen, subject: path }),
  SearchFiles: ({ pattern }) => ({ icon: Search, subject: pattern }),
  SearchChats: ({ query }) => ({ icon: Search, subject: query }),
  ProposeRoutine: ({ name }) => ({ icon: Repeat, subject: name }),
  Remember: ({ line }) => ({ icon: Sparkles, subject: line }),
  FetchUrl: ({ url }) => ({ icon: Globe, subject: url }),
  ReadSkill: ({ name }) => ({ icon: Sparkles, subject: name }),
  WriteFile: ({ path = '', content }) => ({
    icon: FilePlus,
    subject: path,
    code: content,
    language: extensionOf(path).slice(1),
  }),
  EditCells: ({ path }) => ({ icon: FilePen, subject: path }),
  EditFile: ({ path, oldText, newText = '' }) => ({
    icon: FilePen,
    subject: path,
    code: oldText && `${oldText.replace(/^/gm, '-')}\n${newText.replace(/^/gm, '+')}`,
    language: 'diff',
  }),
  RunPython: ({ code, scriptPath }) => ({
    icon: Code,
    subject: scriptPath,
    code,
    language: 'python',
  }),
  ExecuteCommand: ({ command }) => ({
    icon: Terminal,
    subject: command,
    code: command,
    language: 'bash',
  }),
};

const SUBJECT_CHARS = 200;

export function displayOf({ name, input }: ToolCall): CallDisplay {
  const display = Object.hasOwn(DISPLAYS, name) ? DISPLAYS[name as ToolName](textIn(input)) : {};
  const { icon = Wrench, subject = '', code, language = '' } = display;
  const raw = typeof input === 'string' ? input : JSON.stringify(input ?? {}, null, 2);
  return {
    icon,
    subject: subject.trim().slice(0, SUBJECT_CHARS).split('\n')[0] ?? '',
    ...(code ? { code, language } : { code: raw, language: 'json' }),
  };
}

function textIn(input: unknown): Parameters {
  if (typeof input !== 'object' || input === null) return {};
  return Object.fromEntries(Object.entries(input).filter(([, value]) => typeof value === 'string'));
}
