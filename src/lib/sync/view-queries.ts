// Questions that the page and the service worker ask of a view.
import type { Chip, ChipPlace, SyncView } from './view';

type Work = Pick<SyncView, 'chips' | 'outbox'>;

export function chipsInDraft({ chips }: Work, draftId: string): Chip[] {
  return chips.filter(({ place }) => place.in === 'draft' && place.draftId === draftId);
}

export function chipsInEntry({ chips }: Work, entryId: string): Chip[] {
  return chips.filter(({ place }) => place.in === 'outbox' && place.entryId === entryId);
}

export function unfinishedChips({ chips }: Work): Chip[] {
  return chips.filter((chip) => chip.state !== 'done');
}

/** Work that goes by itself once the server answers, with no decision from the user. */
export function hasSendableWork(work: Work): boolean {
  if (unfinishedChips(work).some(({ state, held }) => !held && state !== 'error')) return true;
  const stuck = new Set<string>();
  return work.outbox.some(({ id, state, operation }) => {
    if (state === 'refused') return false;
    if (!('conversationId' in operation)) return true;
    const hasFailedFile = chipsInEntry(work, id).some(({ state }) => state === 'error');
    if (hasFailedFile) stuck.add(operation.conversationId);
    return !stuck.has(operation.conversationId);
  });
}

/** True while a reload would lose a file or a change, as this tab alone holds it (U2). */
export function needsThisTab(view: SyncView): boolean {
  if (view.storageProblem && view.outbox.length > 0) return true;
  return unfinishedChips(view).some(
    ({ state, copy }) => state !== 'error' && (copy === 'saving' || copy === 'unsaved'),
  );
}

/** The chips with lost files that a drop at `place` may be meant for. */
export function lostChipsAt(work: Work, place: ChipPlace, into: string): Chip[] {
  const isHere = ({ place: its }: Chip): boolean => {
    if (place.in !== 'draft') return its.in === 'drawer';
    if (its.in !== 'outbox') return its.in === 'draft' && its.draftId === place.draftId;
    const operation = work.outbox.find(({ id }) => id === its.entryId)?.operation;
    return operation?.type === 'send-message' && operation.conversationId === place.draftId;
  };
  return work.chips.filter((chip) => chip.copy === 'lost' && chip.into === into && isHere(chip));
}
