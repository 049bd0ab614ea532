import CircleArrowDown from '@lucide/svelte/icons/circle-arrow-down';
import Download from '@lucide/svelte/icons/download';
import FileDown from '@lucide/svelte/icons/file-down';
import FilePen from '@lucide/svelte/icons/file-pen';
import FilePlus from '@lucide/svelte/icons/file-plus';
import FolderInput from '@lucide/svelte/icons/folder-input';
import FolderPlus from '@lucide/svelte/icons/folder-plus';
import Paperclip from '@lucide/svelte/icons/paperclip';
import Pencil from '@lucide/svelte/icons/pencil';
import Share from '@lucide/svelte/icons/share';
import Trash from '@lucide/svelte/icons/trash-2';
import Undo from '@lucide/svelte/icons/undo-2';
import Upload from '@lucide/svelte/icons/upload';
import { officeKindOf, pdfNameOf } from '#protocol/office-files';
import { parentOf } from '#protocol/paths';
import { request } from '$lib/session/api';
import { canShareFile } from '$lib/ui/hand-over';
import type { MenuItem } from '$lib/ui/menu';
import { toast } from '$lib/ui/toasts.svelte';
import { attachableOf } from '../context.svelte';
import { download, downloadFrom } from '../model/download';
import type { Item } from '../model/item';
import { pendingTextOf } from '../model/overlay';
import { workspaceUrl } from '../model/server';
import { savingAs } from '../saving-as';
import { renderingOf } from '../viewer/rendering';
import type { Actions } from './actions.svelte';

/** The three ways to put something into a folder. */
export function additionsTo(
  folder: string,
  actions: Actions,
): Required<Pick<MenuItem, 'label' | 'icon' | 'onselect'>>[] {
  const create = (kind: 'file' | 'folder') => (): void => {
    actions.question = { about: 'create', kind, folder };
  };
  return [
    { label: 'New file', icon: FilePlus, onselect: create('file') },
    { label: 'New folder', icon: FolderPlus, onselect: create('folder') },
    { label: 'Upload', icon: Upload, onselect: () => actions.pickUploads(folder) },
  ];
}

export function menuFor(item: Item, actions: Actions): MenuItem[] {
  const groups =
    item.pending?.type === 'delete'
      ? [cancelling(item, actions)]
      : [
          cancelling(item, actions),
          item.kind === 'folder' ? additionsTo(item.path, actions) : [],
          taking(item, actions),
          changing(item, actions),
        ];
  return groups
    .filter((group) => group.length > 0)
    .flatMap((group, nth) =>
      group.map((entry, index) => ({ ...entry, separated: nth > 0 && index === 0 })),
    );
}

function cancelling({ pending }: Item, { files }: Actions): MenuItem[] {
  if (!pending) return [];
  return [
    { label: 'Cancel pending change', icon: Undo, onselect: () => files.outbox.cancel(pending.id) },
  ];
}

function taking(item: Item, actions: Actions): MenuItem[] {
  const { kind } = item;
  const attachable = attachableOf(item);
  if (!attachable) return [];
  const share = (): Promise<void> => download(actions.files, item, 'share');
  return [
    { label: 'Attach to chat', icon: Paperclip, onselect: () => actions.attach(attachable) },
    {
      label: kind === 'folder' ? 'Download as zip' : 'Download',
      icon: Download,
      onselect: () => download(actions.files, item),
    },
    ...(kind === 'file' ? asPdf(item, actions) : []),
    ...(kind === 'file' && renderingOf(item.name) === 'markdown' ? asDocument(item, actions) : []),
    ...(canShareFile(item.name) ? [{ label: 'Share', icon: Share, onselect: share }] : []),
    ...(kind === 'file' && item.version !== null ? [keeping(item, actions)] : []),
  ];
}

function asPdf({ name, path }: Item, { files }: Actions): MenuItem[] {
  const kind = officeKindOf(name);
  if (kind !== 'word' && kind !== 'deck') return [];
  const onselect = (): Promise<void> => {
    toast.show('Making the PDF…');
    return downloadFrom(pdfNameOf(name), workspaceUrl('pdf', files.serverPath(path)));
  };
  return [{ label: 'Save as PDF', icon: FileDown, onselect }];
}

function asDocument({ name, path }: Item, { files }: Actions): MenuItem[] {
  return savingAs(async () => {
    const url = workspaceUrl('document', files.serverPath(path));
    const text = pendingTextOf(path, files.outbox.waiting) ?? (await (await request(url)).text());
    return {
      title: name.replace(/\.\w+$/, ''),
      top: files.projects.wallAround(path),
      parts: [{ text, folder: parentOf(path) }],
    };
  });
}

function keeping(item: Item, { files }: Actions): MenuItem {
  const path = files.serverPath(item.path);
  const isKept = files.copies.isKept(path);
  return {
    label: isKept ? 'Stop keeping offline' : 'Keep offline',
    icon: CircleArrowDown,
    onselect: () => (isKept ? files.copies.stopKeeping(path) : files.copies.keep(path, item.size)),
  };
}

function changing(item: Item, actions: Actions): MenuItem[] {
  const ask = (about: 'rename' | 'move' | 'delete' | 'tracked') => (): void => {
    actions.question = { about, item };
  };
  const isWord = item.kind === 'file' && officeKindOf(item.name) === 'word';
  return [
    ...(isWord ? [{ label: 'Tracked changes', icon: FilePen, onselect: ask('tracked') }] : []),
    { label: 'Rename', icon: Pencil, onselect: ask('rename') },
    { label: 'Move', icon: FolderInput, onselect: ask('move') },
    { label: 'Delete', icon: Trash, danger: true, onselect: ask('delete') },
  ];
}
