import type { Snippet } from 'svelte';
import { isWithin, joinPath } from '#protocol/paths';
import { decoded, placeIn, type Place } from '#protocol/place';
import { createLexer, everyToken } from './tokens';

export type LinkTarget =
  | { kind: 'web'; url: string }
  | { kind: 'anchor'; name: string }
  | { kind: 'workspace'; path: string; place?: Place };

/** Lets rendered Markdown lead into the workspace. */
export interface WorkspaceLinks {
  /** Where relative paths start. Without it, at the top. */
  folder?: string;
  picture: Snippet<[path: string, alt: string]>;
  open(path: string, place?: Place): void;
  /** Whether a piece of text names something in the workspace. May change as more is known. */
  has?(path: string): boolean;
}

const WEB_ADDRESS = /^(https?:\/\/|mailto:)/i;
const ANY_SCHEME = /^[^/]*:/;
/** What models put before a path to say "from the top of the workspace". */
const WORKSPACE_PREFIX = /^(sandbox:)?(.*\/\.agents\/vfs\/|\/(workspace\/)?(?!\/))|^sandbox:/;
/** "/" after a folder, or ":12", ":12:5" or ":12-15" after a file. */
const SUFFIX = /\/$|:(\d+)([:–-]\d+)?$/;
/** In "Zoë's #1.txt" and "C#/notes" the "#" is part of the name. A passage may hold anything. */
const FRAGMENT = /^(.*?)#(?=(?::~:)?[a-z]+=|(?!.*(?:\/|\.[a-z]\w{0,4}$)))(.*)$/;

/** Where a link leads. Any other scheme, and any path that climbs out, leads nowhere (S4). */
export function linkTarget(href: string, folder = ''): LinkTarget | undefined {
  if (WEB_ADDRESS.test(href)) return { kind: 'web', url: href };
  const [, address = href, fragment] = FRAGMENT.exec(href) ?? [];
  if (href.startsWith('#') && fragment !== undefined)
    return { kind: 'anchor', name: decoded(fragment) };
  const path = asWorkspacePath(decoded(address), folder);
  if (!path) return undefined;
  const line = SUFFIX.exec(address)?.[1];
  const place = fragment ? placeIn(fragment) : line ? { line: Number(line) } : undefined;
  return { kind: 'workspace', path, place };
}

export function asWorkspacePath(text: string, folder = ''): string | undefined {
  const path = text.replace(WORKSPACE_PREFIX, '').replace(SUFFIX, '');
  if (ANY_SCHEME.test(path)) return undefined;
  const names = WORKSPACE_PREFIX.test(text) || !folder ? [] : folder.split('/');
  for (const name of path.split('/')) {
    if (name === '' || (name === '..' && !names.pop())) return undefined;
    if (name !== '.' && name !== '..') names.push(name);
  }
  return names.join('/') || undefined;
}

/** A reply's paths start in its project's folder, unless they name that folder already. */
export function below(top: string, path: string): string {
  return isWithin(path, top) ? path : joinPath(top, path);
}

/** The workspace's pictures that some Markdown shows. */
export function picturesIn(markdown: string, top: string): string[] {
  const tokens = markdown.includes('![') ? createLexer()(markdown, true).tokens : [];
  return everyToken(tokens).flatMap((token) => {
    const target = token.type === 'image' ? linkTarget(token.href) : undefined;
    return target?.kind === 'workspace' ? below(top, target.path) : [];
  });
}
