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
  /** Tells the owner what accepting a change means. */
  effect: string;
  /** As it is now, accepted or not. Never rejects. */
  read(): Promise<Content>;
  /** Puts `accepted` in place of `seen`, and gives the content that this makes. */
  restore(accepted: Content, seen: Content): Promise<Content>;
}

interface Cause {
  conversationId?: string;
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
  #guards = 0;

  constructor(private readonly core: Pick<CoreDeps, 'database' | 'log'>) {
    this.#table = new ProposalTable(core.database);
    this.#offers = new Offers(core.database);
  }

  /** What a subject holds when it is first added is the owner's. */
  add(subject: Subject): Promise<void> {
    this.#subjects.set(subject.name, subject);
    return this.refresh();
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

  async acceptedText(name: string): Promise<string> {
    await this.refresh();
    return this.#table.stateOf(name).accepted.text;
  }

  /** Runs what is not the owner's own doing. Calls start their work in the order given. */
  async guard<T>(
    work: () => Promise<T>,
    conversationId?: string,
  ): Promise<{ result: T; proposed: Proposal[] }> {
    const before = await this.#inTurn(async () => {
      if (this.#guards === 0) await this.#look({}, true);
      this.#guards++;
      return this.pending();
    });
    const result = await work().finally(() => {
      this.#guards--;
      return this.refresh({ conversationId });
    });
    const proposed = [...this.#pending.values()].filter((each) => !before.includes(each));
    return { result, proposed };
  }

  /** Tells the owner's save from what a command does at the same time, by its text. */
  async ownerSaves<T>(name: string, text: string, save: () => Promise<T>): Promise<T> {
    if (!this.#subjects.has(name)) return save();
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
      const name = this.pending().find((each) => each.id === id)?.subject;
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

  async #look({ conversationId, typed }: Cause, willGuard = false): Promise<void> {
    // Taken first: work that ends during a read may have written after it.
    const isGuarded = willGuard || this.#guards > 0;
    for (const subject of this.#subjects.values()) {
      const { name } = subject;
      const last = this.#table.stateOf(name);
      let seen = await subject.read();
      if (!seen.text && last.seen.text && this.#pending.has(name)) {
        seen = await sleep(SAVE_GAP_MS).then(() => subject.read());
      }
      const isChanged = !isSame(seen, last.seen);
      const isTyped = typed?.name === name && isSame(seen, { ...last.seen, text: typed.text });
      // An undo, or an old version, may bring back what the owner never accepted.
      const isOwners = isTyped || !(last.isGuarded || this.#table.isUnaccepted(name, seen));
      const accepted =
        isChanged && isOwners ? afterOwnersEdit(last.accepted, last.seen, seen) : last.accepted;
      const state = { accepted, seen, isGuarded };
      if (isChanged || isGuarded !== last.isGuarded) this.#table.save(name, state);
      this.#publish(subject, state, conversationId);
    }
  }

  #publish({ name, effect }: Subject, state: SubjectState, conversationId?: string): void {
    const { accepted, seen } = state;
    const id = isSame(accepted, seen) ? undefined : hashOf(name, accepted, seen);
    if (id === this.#pending.get(name)?.id) return;
    if (id) {
      const link = seen.link
        ? `It becomes a link, and will say whatever ${JSON.stringify(seen.link)} says.`
        : 'It is no longer a link.';
      const notes = seen.link === accepted.link ? [] : [link];
      const title = `Accept this change to ${name}?`;
      const hunks = shownChange(accepted, seen);
      this.#pending.set(name, { id, subject: name, title, effect, hunks, notes, conversationId });
    } else this.#pending.delete(name);
    this.changed.emit();
  }
}
