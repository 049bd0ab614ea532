import MessageSquare from '@lucide/svelte/icons/message-square';
import { nameOf, parentOf } from '#protocol/paths';
import { describePlace } from '#protocol/place';
import type { ConversationHit, FileHit, Snippet } from '#protocol/search/results';
import { fileIcon } from '$lib/ui/file-icon';
import type { Icon } from '$lib/ui/icon';

/** A hit as the dialog lists it. */
export interface Option extends Snippet {
  key: string;
  icon: Icon;
  title: string;
  detail: string;
  hit: ConversationHit | FileHit;
}

export function conversationOption(hit: ConversationHit): Option {
  const { id, title, updatedAt, snippet, marks } = hit;
  const date = new Date(updatedAt);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const detail = date.toLocaleDateString(undefined, { year, month: 'short', day: 'numeric' });
  return { key: `chat ${id}`, icon: MessageSquare, title, detail, snippet, marks, hit };
}

export function fileOption(hit: FileHit): Option {
  const { path, snippet, marks } = hit;
  const detail = [parentOf(path), describePlace(path, hit)].filter(Boolean).join(' · ');
  const title = nameOf(path);
  return { key: `file ${path}`, icon: fileIcon(path), title, detail, snippet, marks, hit };
}
