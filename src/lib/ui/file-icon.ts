import File from '@lucide/svelte/icons/file';
import FileArchive from '@lucide/svelte/icons/file-archive';
import FileCode from '@lucide/svelte/icons/file-code';
import FileImage from '@lucide/svelte/icons/file-image';
import FilePlay from '@lucide/svelte/icons/file-play';
import FileSpreadsheet from '@lucide/svelte/icons/file-spreadsheet';
import FileText from '@lucide/svelte/icons/file-text';
import Folder from '@lucide/svelte/icons/folder';
import { extensionOf } from '#protocol/extensions';
import type { Icon } from './icon';

const FAMILIES: [Icon, RegExp][] = [
  [FileImage, /^\.(png|jpe?g|gif|webp|avif|hei[cf]|svg|bmp|tiff?)$/],
  [FileSpreadsheet, /^\.(csv|tsv|xlsx?|ods|parquet)$/],
  [FileText, /^\.(md|txt|pdf|docx?|odt|rtf|log)$/],
  [FileCode, /^\.(py|m?js|[jt]sx?|json|html|css|sh|rs|go|java|c|h|cpp|rb|sql|ya?ml|toml|xml)$/],
  [FilePlay, /^\.(mp[34]|m4a|mov|webm|mkv|wav|ogg|opus|flac)$/],
  [FileArchive, /^\.(zip|tar|t?gz|bz2|xz|zst|7z|rar)$/],
];

export function fileIcon(path: string, kind: string = 'file'): Icon {
  if (kind === 'folder') return Folder;
  const extension = extensionOf(path);
  return FAMILIES.find(([, pattern]) => pattern.test(extension))?.[0] ?? File;
}
