export type LinkTarget = { kind: 'web'; url: string } | { kind: 'workspace'; path: string };

/** Lets rendered Markdown lead into the workspace. */
export interface WorkspaceLinks {
  open(path: string): void;
  /** Whether a piece of text names something in the workspace. May change as more is known. */
  has?(path: string): boolean;
}

const WEB_ADDRESS = /^(https?:\/\/|mailto:)/i;
const ANY_SCHEME = /^[^/]*:/;
/** What models put before a path to say "in the workspace". */
const WORKSPACE_PREFIX = /^(sandbox:)?(\.\/|.*\/\.agents\/vfs\/|\/(workspace\/)?(?!\/))/;

/** Where a link leads. Any other scheme, and any path that climbs out, leads nowhere (S4). */
export function linkTarget(href: string): LinkTarget | undefined {
  if (WEB_ADDRESS.test(href)) return { kind: 'web', url: href };
  if (href.startsWith('#')) return undefined;
  const path = asWorkspacePath(decoded(href));
  return path === undefined ? undefined : { kind: 'workspace', path };
}

export function asWorkspacePath(text: string): string | undefined {
  const path = text.replace(WORKSPACE_PREFIX, '').replace(/(\/|:\d+(:\d+)?)$/, '');
  const isPlain = path.split('/').every((name) => name !== '' && name !== '.' && name !== '..');
  return isPlain && !ANY_SCHEME.test(path) ? path : undefined;
}

function decoded(href: string): string {
  try {
    return decodeURIComponent(href);
  } catch {
    // A bare "%" is part of the name, as in "100%.txt".
    return href;
  }
}
