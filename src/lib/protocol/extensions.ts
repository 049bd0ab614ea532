import { HoldallError } from './errors';
import { nameOf } from './paths';

export const DEFAULT_ALLOWED_EXTENSIONS = '*,!.exe,!.msi,!.scr,!.dmg';

/** The last extension in lower case, with its dot; "" where there is none. */
export function extensionOf(path: string): string {
  const name = nameOf(path);
  const dot = name.lastIndexOf('.');
  return dot < 0 ? '' : name.slice(dot).toLowerCase();
}

/** The one extension policy (U9): `.md,.csv` allows those alone, `*` all, `!.exe` excludes. */
export class AllowedFileExtensions {
  readonly #allowed = new Set<string>();
  readonly #excluded = new Set<string>();

  constructor(readonly list: string = DEFAULT_ALLOWED_EXTENSIONS) {
    for (const rule of list.split(/[\s,]+/).filter(Boolean)) {
      const [, not, extension] = /^(!?)(?:\*?\.)?([^.!*/\\]+)$/.exec(rule) ?? [];
      if (rule === '*') this.#allowed.add(rule);
      else if (extension) (not ? this.#excluded : this.#allowed).add(`.${extension.toLowerCase()}`);
      else {
        const hint = 'write one extension such as .csv, * for all, or !.exe to exclude one';
        throw new HoldallError('bad-request', `"${rule}" is not an extension rule: ${hint}`);
      }
    }
    // A list of exclusions alone can only mean "everything else".
    if (this.#allowed.size === 0) this.#allowed.add('*');
  }

  /** Why this name is refused, or nothing if it is allowed. */
  refusal(path: string): string | undefined {
    const extension = extensionOf(path);
    const listed = this.#allowed.has('*') || this.#allowed.has(extension);
    if (listed && !this.#excluded.has(extension)) return undefined;
    return `Extension not allowed: ${extension || '(none)'}`;
  }

  assertAllowed(path: string): void {
    const refusal = this.refusal(path);
    if (refusal) throw new HoldallError('extension-not-allowed', refusal);
  }
}
