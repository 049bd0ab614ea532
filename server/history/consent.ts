import type { Question } from '#protocol/approvals';
import type { HoldallError } from '#protocol/errors';
import { formatBytes, formatCount } from '#protocol/format';
import type { Setting, Settings } from '../storage/settings';
import type { CommandOptions } from '../workspace/authors';
import type { KnownFile } from '../workspace/catalogue/file-state';
import type { TurnLog } from './turn-log';

/** What undo could not take back if a command ran now. */
export type Risk = { files: KnownFile[] } | { failure: HoldallError };

const LISTED = 20;
const MOST_REMEMBERED = 1000;
/** Stands for the whole workspace among accepted paths. */
const EVERYTHING = '';

/** Asks before a command runs that could destroy what has no copy, and remembers the answers. */
export class Consent {
  readonly #always: Setting<string[]>;
  readonly #forTurn = new Map<string, Set<string>>();

  constructor(
    settings: Settings,
    private readonly turns: TurnLog,
  ) {
    this.#always = settings.define<string[]>('history-exceptions', []);
  }

  /** The part that the user has not accepted yet. */
  riskFor(runId: string, uncopied: KnownFile[], failure?: HoldallError): Risk | undefined {
    const accepted = this.#forTurn.get(runId);
    if (accepted?.has(EVERYTHING)) return undefined;
    if (failure) return { failure };
    if (uncopied.length === 0) return undefined;
    // Undo needs no copy of what the turn itself has written.
    const own = this.turns.changes(runId).map(({ path }) => path);
    const settled = new Set([...own, ...this.#always.get(), ...(accepted ?? [])]);
    const files = uncopied.filter(({ path }) => !settled.has(path));
    return files.length > 0 ? { files } : undefined;
  }

  /** "Once" lasts for the turn. `permit` throws if the user says no. */
  async ask(runId: string, risk: Risk, permit: Required<CommandOptions>['permit']): Promise<void> {
    const paths = 'files' in risk ? risk.files.map(({ path }) => path) : [EVERYTHING];
    if ((await permit(questionAbout(risk))) === 'always') {
      this.#always.set([...new Set([...this.#always.get(), ...paths])]);
    } else this.#forTurn.set(runId, new Set([...(this.#forTurn.get(runId) ?? []), ...paths]));
  }

  endTurn(runId: string): void {
    this.#forTurn.delete(runId);
  }

  askAgain(): void {
    this.#always.set([]);
  }
}

function questionAbout(risk: Risk): Question {
  if ('failure' in risk) {
    const title = 'The file history is not up to date, so undo may not work. Run this anyway?';
    return { kind: 'no-copy', title, detail: risk.failure.message, decisions: ['once', 'deny'] };
  }
  const { files } = risk;
  const lines = files
    .slice(-LISTED)
    .map(({ path, state }) => `${path} (${formatBytes(state.size)})`)
    .reverse();
  if (files.length > LISTED) lines.push(`and ${files.length - LISTED} more`);
  return {
    kind: 'no-copy',
    title:
      `${formatCount(files.length, 'file')} could not be copied, so undo cannot bring ` +
      `${files.length > 1 ? 'them' : 'it'} back. Run this anyway?`,
    detail: `${lines.join('\n')}\n\nA copy needs a file that is readable, and room: see Settings > Files.`,
    decisions: files.length > MOST_REMEMBERED ? ['once', 'deny'] : ['once', 'always', 'deny'],
  };
}
