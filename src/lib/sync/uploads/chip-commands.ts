import { HoldallError, toProblem } from '#protocol/errors';
import { AllowedFileExtensions } from '#protocol/extensions';
import { MiB } from '#protocol/limits';
import { newId } from '#protocol/schema';
import type { Edit } from '$lib/store/ledger-edit';
import type { ChipRecord, FileBytes, UploadRecord } from '$lib/store/records';
import type { EngineDeps } from '../deps';
import type { ServerState } from '../server-state';
import { chipOfExisting, chipsOfDraft, refsOf, removeChips, uploadsOf } from './chip-records';
import { sizeOf } from './content';
import { planIntake } from './intake';
import { lost, recover } from './lost-files';
import { Saver } from './saver';
import type { Sources } from './sources';
import type { AddOptions, Existing, Picked, Refused, Supplied } from '../view';

/** Every tab holds the records in memory, and reads them all again when another tab writes. */
const MOST_INLINE_BYTES = 8 * MiB;

interface Arrival {
  record: UploadRecord;
  file?: FileBytes;
}

export interface Added {
  chipIds: string[];
  refused: Refused[];
  /** Settles when nothing more will be saved. */
  saving: Promise<void>;
}

/** What the user does with chips. */
export class ChipCommands {
  readonly #saver: Saver;

  constructor(
    private readonly deps: EngineDeps,
    private readonly sources: Sources,
    private readonly server: ServerState,
  ) {
    this.#saver = new Saver(deps, sources);
  }

  async add(picked: Picked[], options: AddOptions): Promise<Added> {
    const { ledger, tabs } = this.deps;
    const extensions = new AllowedFileExtensions(this.server.allowedExtensions);
    const { chips, uploads, refused } = planIntake(picked, options, extensions);
    const records = await this.#record((edit) => {
      for (const chip of chips) edit.put('chips', { ...chip, order: ledger.nextOrder() });
      return uploads.map(({ record, file }) => ({
        record: { ...record, tabId: tabs.id, order: ledger.nextOrder() },
        file,
      }));
    });
    return { chipIds: chips.map(({ id }) => id), refused, saving: this.#saver.save(records) };
  }

  /** Files that were refused, cancelled or added again meanwhile are passed over. */
  async supply(files: Supplied[]): Promise<void> {
    const records = await this.#record(() =>
      files.flatMap(({ id, file }) => {
        const record = this.deps.ledger.rows('uploads').get(id);
        if (!record?.isUnread) return [];
        // Another tab gives a file up for lost if this one freezes before reading it.
        if (file) return { record: { ...record, failure: undefined }, file };
        const failure = toProblem(lost(`The browser could not read ${record.name}`));
        return { record: { ...record, failure } };
      }),
    );
    void this.#saver.save(records);
  }

  async addAgain(picked: Picked[], chipIds: string[]): Promise<number[]> {
    const { ledger, tabs } = this.deps;
    const extensions = new AllowedFileExtensions(this.server.allowedExtensions);
    const { records, others } = await ledger.change((edit) => {
      const others = new Set(picked);
      const records = chipIds.flatMap((id) => {
        const chip = ledger.rows('chips').get(id);
        const found =
          chip && recover(chip, uploadsOf(ledger, [chip]), [...others], { tabs, extensions });
        for (const item of found?.taken ?? []) others.delete(item);
        return (found?.files ?? []).map(({ upload, file }) => this.#replace(edit, upload, file));
      });
      return { records, others };
    });
    void this.#saver.save(records);
    return picked.flatMap((item, index) => (others.has(item) ? index : []));
  }

  attach(draftId: string, item: Existing): Promise<void> {
    const { ledger } = this.deps;
    return ledger.change((edit) => {
      const isIt = (chip: ChipRecord): boolean => {
        const refs = chip.warning ? [] : (refsOf(chip, uploadsOf(ledger, [chip])) ?? []);
        return refs.some(({ path, version }) =>
          chip.existing
            ? (chip.movedTo ?? path) === item.path
            : version && version === item.version,
        );
      };
      if (chipsOfDraft(ledger, draftId).some(isIt)) return;
      edit.put('chips', chipOfExisting(ledger, item, { in: 'draft', draftId }));
    });
  }

  remove(chipId: string): Promise<void> {
    const { ledger } = this.deps;
    return this.#withChip(chipId, (edit, chip) => {
      const { place } = chip;
      if (place.in === 'outbox' && ledger.rows('outbox').get(place.entryId)?.state === 'sending') {
        throw new HoldallError('conflict', 'The message is being sent with this file already');
      }
      removeChips(ledger, edit, [chip]);
    });
  }

  start(chipId: string, into?: string): Promise<void> {
    return this.#withChip(chipId, (edit, chip) => {
      const elsewhere =
        into && chip.held && ({ into, projectId: undefined, place: { in: 'drawer' } } as const);
      restartChips(this.deps, edit, [{ ...chip, ...elsewhere }]);
    });
  }

  /** What has not left the device yet will land in the project of `to`. */
  moveDraft(from: string, to: string, projectId?: string): Promise<void> {
    const { ledger } = this.deps;
    return ledger.change(
      (edit) => {
        if (from === to) return;
        edit.moveText({ from, to });
        for (const chip of chipsOfDraft(ledger, from)) {
          edit.put('chips', {
            ...chip,
            ...(chip.held && { projectId }),
            place: { in: 'draft', draftId: to },
          });
        }
      },
      { mustStore: true },
    );
  }

  /** A file that came as bytes is saved in its own record, which takes one write in place of three. */
  #record(arrivals: (edit: Edit) => Arrival[]): Promise<UploadRecord[]> {
    const { ledger } = this.deps;
    const write = (edit: Edit, room: number): UploadRecord[] => {
      for (const { bytes } of ledger.rows('uploads').values()) room -= bytes?.length ?? 0;
      return arrivals(edit).map(({ record, file }) => {
        if (file) {
          const size = sizeOf(file);
          const bytes = ArrayBuffer.isView(file) && size <= room ? file : undefined;
          room -= bytes?.length ?? 0;
          const copy = bytes || size === 0 ? 'saved' : 'saving';
          record = { ...record, isUnread: undefined, size, copy, bytes };
          // Before the change is announced, as the queue starts on it at once.
          this.sources.add(record.id, file);
        }
        edit.put('uploads', record);
        return record;
      });
    };
    return ledger.changeOr(
      (edit) => write(edit, MOST_INLINE_BYTES),
      (edit) => write(edit, 0),
    );
  }

  /** Under a new id: a name and a size do not show that it goes on from the same bytes (U1). */
  #replace(edit: Edit, old: UploadRecord, file: FileBytes): UploadRecord {
    const { order, chipId, name, isFolder } = old;
    const size = sizeOf(file);
    const upload: UploadRecord = {
      ...{ order, chipId, name, size, isFolder },
      id: newId(),
      copy: size === 0 ? 'saved' : 'saving',
      tabId: this.deps.tabs.id,
      replaces: [...(old.replaces ?? []), old.id],
    };
    this.sources.add(upload.id, file);
    edit.remove('uploads', old.id);
    edit.put('uploads', upload);
    return upload;
  }

  #withChip(chipId: string, decide: (edit: Edit, chip: ChipRecord) => void): Promise<void> {
    const { ledger } = this.deps;
    return ledger.change((edit) => {
      const chip = ledger.rows('chips').get(chipId);
      if (chip) decide(edit, chip);
    });
  }
}

export function restartChips({ ledger }: EngineDeps, edit: Edit, chips: ChipRecord[]): void {
  for (const chip of chips) edit.put('chips', { ...chip, held: false });
  for (const upload of uploadsOf(ledger, chips)) {
    // Nothing is left to read an unread file from: it has to be added again.
    if (upload.failure && !upload.isUnread) edit.put('uploads', { ...upload, failure: undefined });
  }
}
