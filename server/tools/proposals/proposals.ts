import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import type { Proposal, ProposalAnswer } from '#protocol/proposals';
import type { CoreDeps } from '../../storage/core-deps';
import { afterOwnersEdit, isSame, shownChange, type Content } from './content';
import { Offers, type OfferKind } from './offers';
import { hashOf, ProposalTable, type SubjectState } from './proposal-table';

/** Something that steers later runs. */
export interface Subject {
  name: string;
  /** What the owner knows it as, where that can change. */
  path?(): string;
  /** The chats of other projects cannot reach it. */
  projectId?: string;
  /** Tells the owner what accepting a change means. */
  effect: string;
  /** As it is now, accepted or not. Never rejects. */
  read(): Promise<Content>;
  /** Puts `accepted` in place of `seen`, and gives the content that this makes. */
  restore(accepted: Content, seen: Content): Promise<Content>;
}

interface Cause {
  conversationId?: string;
  /** The work is walled in there. */
  projectId?: string;
  /** What the owner has just saved in the app. */
  typed?: { name: string; text: string };
}

/** Many editors empty or move a file for a moment as they save it. */
const SAVE_GAP_MS = 200;

/**
 * What outlasts a chat takes the owner's tap (S7). All that others do runs inside `guard`, and a
 * subject that differs afterwards is a proposal, however it came to differ. The mark is stored
 * before the work starts, so a crash cannot make a change look like the owner's.
 */
export class Proposals {
  readonly changed = new Emitter();
  readonly #subjects = new Map<string, Subject>();
  readonly #pending = new Map<string, Proposal>();
  readonly #table: ProposalTable;
  readonly #offers: Offers;
  readonly #inTurn = pLimit(1);
  readonly #guards = new Set<Cause>();

  constructor(private readonly core: Pick<CoreDeps, 'database' | 'log'>) {
    this.#table = new ProposalTable(core.database);
    this.#offers = new Offers(core.database);
  }

  /** What a subject holds when it is first added is the owner's, unless it is `inDoubt`. */
  add(subject: Subject, { inDoubt = false } = {}): Promise<void> {
    const { name, projectId } = subject;
    if (inDoubt) this.#table.save(name, { ...this.#table.stateOf(name), isGuarded: true });
    this.#subjects.set(name, subject);
    return this.refresh({ projectId });
  }

  remove(name: string): void {
    this.#subjects.delete(name);
    this.#table.remove(name);
    if (this.#pending.delete(name)) this.changed.emit();
  }

  /** Gives the function by which a tool makes an offer of this kind. Its payload is stored as JSON. */
  addKind<Payload>(kind: OfferKind<Payload>): (payload: Payload, conversationId?: string) => void {
    this.#offers.kinds.set(kind.name, kind);
    return (payload, conversationId) => {
      this.#offers.add(kind, payload, conversationId);
      this.changed.emit();
    };
  }

  /** As of the last look. */
  pending(): Proposal[] {
    return [...this.#pending.values(), ...this.#offers.pending()];
  }

  /** Looks again. A look that fails loses nothing, as the next one finds the same. */
  refresh(cause: Cause = {}): Promise<void> {
    return this.#inTurn(() => this.#look(cause)).catch((err: unknown) =>
      this.core.log.warn({ err }, 'Could not look for proposals'),
    );
  }

  async acceptedText(name: string, projectId?: string): Promise<string> {
    await this.refresh({ projectId });
    return this.#table.stateOf(name).accepted.text;
  }

  isWaiting(name: string): boolean {
    return this.#pending.has(name);
  }

  /** Runs what is not the owner's own doing. Calls start their work in the order given. */
  async guard<T>(
    work: () => Promise<T>,
    { conversationId, projectId }: Cause = {},
  ): Promise<{ result: T; proposed: Proposal[] }> {
    const cause = { conversationId, projectId };
    const before = await this.#inTurn(async () => {
      await this.#look({ projectId }, true);
      this.#guards.add(cause);
      return this.pending();
    });
    const result = await work().finally(() => {
      this.#guards.delete(cause);
      return this.refresh(cause);
    });
    const proposed = [...this.#pending.values()].filter((each) => !before.includes(each));
    return { result, proposed };
  }

  /** Tells the owner's save from what a command does at the same time, by its text. */
  async ownerSaves<T>(path: string, text: string, save: () => Promise<T>): Promise<T> {
    const { name } = [...this.#subjects.values()].find((each) => pathOf(each) === path) ?? {};
    if (!name) return save();
    return this.#inTurn(async () => {
      await this.#look({});
      const result = await save();
      await this.#look({ typed: { name, text } });
      return result;
    });
  }

  async answer(id: string, decision: ProposalAnswer['decision']): Promise<void> {
    const offer = this.#offers.pending().find((each) => each.id === id);
    if (offer) {
      if (decision === 'accept') await offer.accept();
      this.#offers.remove(id);
      return this.changed.emit();
    }
    return this.#inTurn(async () => {
      await this.#look({});
      const [name] = [...this.#pending].find(([, each]) => each.id === id) ?? [];
      const subject = this.#subjects.get(name ?? '');
      if (!subject) {
        throw new HoldallError('not-found', 'That change was settled, or has changed again since');
      }
      const state = this.#table.stateOf(subject.name);
      const { accepted, seen } = state;
      const holds = decision === 'accept' ? seen : await subject.restore(accepted, seen);
      this.#table.save(subject.name, { ...state, accepted: holds, seen: holds });
      await this.#look({});
    });
  }

  /** With `willGuard`, at those that are not guarded yet. */
  async #look({ conversationId, projectId, typed }: Cause, willGuard = false): Promise<void> {
    const looks = [...this.#subjects.values()].flatMap((subject) => {
      // Taken first: work that ends during a read may have written after it.
      const isGuarded = [...this.#guards].some((guard) => reaches(guard.projectId, subject));
      if (!reaches(projectId, subject) || (willGuard && isGuarded)) return [];
      return this.#read(subject).then((seen) => ({
        subject,
        seen,
        isGuarded: isGuarded || willGuard,
      }));
    });
    const found = (await Promise.all(looks)).filter(({ subject }) =>
      this.#subjects.has(subject.name),
    );
    // One commit, as each waits for the disk.
    const states = this.core.database.transaction(() =>
      found.map(({ subject, seen, isGuarded }) => {
        const { name } = subject;
        const last = this.#table.stateOf(name);
        const isChanged = !isSame(seen, last.seen);
        const isTyped = typed?.name === name && isSame(seen, { ...last.seen, text: typed.text });
        // An undo, or an old version, may bring back what the owner never accepted.
        const isOwners = isTyped || !(last.isGuarded || this.#table.isUnaccepted(name, seen));
        const accepted =
          isChanged && isOwners ? afterOwnersEdit(last.accepted, last.seen, seen) : last.accepted;
        const state = { accepted, seen, isGuarded };
        if (isChanged || isGuarded !== last.isGuarded) this.#table.save(name, state);
        return [subject, state] as const;
      }),
    )();
    for (const [subject, state] of states) this.#publish(subject, state, conversationId);
  }

  async #read(subject: Subject): Promise<Content> {
    const { name } = subject;
    const seen = await subject.read();
    if (seen.text || !this.#pending.has(name) || !this.#table.stateOf(name).seen.text) return seen;
    return sleep(SAVE_GAP_MS).then(() => subject.read());
  }

  #publish(subject: Subject, state: SubjectState, conversationId?: string): void {
    const { name, effect } = subject;
    const { accepted, seen } = state;
    const id = isSame(accepted, seen) ? undefined : hashOf(name, accepted, seen);
    const [path, shown] = [pathOf(subject), this.#pending.get(name)];
    if (id === shown?.id && (!shown || shown.subject === path)) return;
    if (id) {
      const link = seen.link
        ? `It becomes a link, and will say whatever ${JSON.stringify(seen.link)} says.`
        : 'It is no longer a link.';
      const notes = seen.link === accepted.link ? [] : [link];
      const title = `Accept this change to ${path}?`;
      const hunks = shownChange(accepted, seen);
      this.#pending.set(name, { id, subject: path, title, effect, hunks, notes, conversationId });
    } else this.#pending.delete(name);
    this.changed.emit();
  }
}

function pathOf(subject: Subject): string {
  return subject.path?.() ?? subject.name;
}

function reaches(projectId: string | undefined, subject: Subject): boolean {
  return !projectId || (subject.projectId ?? projectId) === projectId;
}
