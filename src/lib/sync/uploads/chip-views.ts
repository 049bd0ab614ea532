import { nameOf } from '#protocol/paths';
import type { ChipRecord, UploadRecord } from '$lib/store/records';
import type { EngineDeps } from '../deps';
import type { Chip } from '../view';
import { folderRefsOf, uploadsByChip } from './chip-records';
import { isLost } from './lost-files';
import { Speedometer, type Motion, type UploadProgress } from './progress';

const OFFSETS_KEY = 'upload-offsets';

/** Sums up each chip's uploads for the page. */
export class ChipViews {
  #speedometers = new Map<string, Speedometer>();
  /** As last stored, for an app that opens with no server to ask. */
  #offsets = new Map<string, number>();
  /** What the tab that sends last reported. */
  reported: UploadProgress = new Map();

  constructor(private readonly deps: EngineDeps) {}

  async loadOffsets(): Promise<void> {
    const stored = this.deps.platform.store.use((database) => database.get('meta', OFFSETS_KEY));
    this.#offsets = new Map((await stored.catch(() => [])) as [string, number][] | undefined);
  }

  saveOffsets(own: UploadProgress): void {
    const { ledger, platform } = this.deps;
    const moved = [...own].filter(([id, { offset }]) => offset > (this.#offsets.get(id) ?? 0));
    if (moved.length === 0) return;
    const kept = [...this.#offsets].filter(([id]) => ledger.rows('uploads').has(id));
    this.#offsets = new Map([...kept, ...moved.map(([id, { offset }]) => [id, offset] as const)]);
    platform.store
      .use((database) => database.put('meta', [...this.#offsets], OFFSETS_KEY))
      .catch(() => undefined);
  }

  all(own: UploadProgress): Chip[] {
    const { ledger, lease, platform } = this.deps;
    const motionOf = (id: string): Motion | undefined => {
      const ours = own.get(id);
      return lease.isHeld || ours?.isActive ? ours : (this.reported.get(id) ?? ours);
    };
    const uploads = uploadsByChip(ledger);
    const speedometers = new Map<string, Speedometer>();
    const chips = Array.from(ledger.rows('chips').values(), (record) => {
      const chip = this.#sumUp(record, uploads.get(record.id) ?? [], motionOf);
      if (chip.state !== 'uploading') return chip;
      const meter = this.#speedometers.get(chip.id) ?? new Speedometer();
      speedometers.set(chip.id, meter);
      return {
        ...chip,
        bytesPerSecond: meter.bytesPerSecond(platform.clock.now(), chip.sentBytes),
      };
    });
    this.#speedometers = speedometers;
    return chips;
  }

  #sumUp(
    { id, place, kind, name, into, held, update, existing, movedTo, warning }: ChipRecord,
    uploads: UploadRecord[],
    motionOf: (uploadId: string) => Motion | undefined,
  ): Chip {
    const files = uploads.filter(({ isFolder }) => !isFolder);
    const unfinished = uploads.filter(({ landed }) => !landed);
    const failed = unfinished.filter(({ failure }) => failure);
    const motions = unfinished.flatMap((upload) => motionOf(upload.id) ?? []);
    const landed = uploads.find((upload) => upload.landed)?.landed;
    const lastSeenAt =
      movedTo ?? existing?.path ?? folderRefsOf(uploads)?.[0]?.path ?? landed?.path;
    const path = kind === 'batch' ? undefined : lastSeenAt;
    const size = existing?.size ?? sum(files, (file) => file.size);
    const offsetOf = ({ id }: UploadRecord): number =>
      motionOf(id)?.offset ?? this.#offsets.get(id) ?? 0;
    const isMoving = this.deps.connection.isOpen && motions.some(isUnderWay);

    let state: Chip['state'] = isMoving ? 'uploading' : 'queued';
    if (failed.length === unfinished.length) state = failed.length > 0 ? 'error' : 'done';
    const setback =
      state === 'error' ? failed[0]?.failure : motions.find((m) => m.problem)?.problem;
    const isRemade = uploads.some((upload) => upload.landed?.isFolderRemade);
    const news = warning ?? (isRemade && 'Deleted on its way: files are missing');
    return {
      id,
      place,
      kind,
      name: path === undefined ? name : nameOf(path),
      into,
      path,
      state,
      copy: this.#copyOf(unfinished),
      held,
      isUpdate: update,
      files: files.length,
      filesDone: files.filter((file) => file.landed).length,
      filesUnread: files.filter((file) => file.isUnread && !file.failure).length,
      filesFailed: failed.length,
      size,
      sentBytes: size - sum(unfinished, (file) => file.size) + sum(unfinished, offsetOf),
      bytesPerSecond: 0,
      failedName: failed[0]?.name,
      problem: setback ?? (news ? { code: 'conflict', message: news } : undefined),
      renamedFrom: uploads.find((upload) => upload.landed?.renamedFrom)?.landed?.renamedFrom,
    };
  }

  #copyOf(unfinished: UploadRecord[]): Chip['copy'] {
    const { ledger, tabs } = this.deps;
    const atHand = unfinished.filter((upload) => !isLost(upload, tabs));
    const isAtRisk = ({ id, copy }: UploadRecord): boolean =>
      copy === 'unsaved' || !ledger.isStored('uploads', id);
    if (atHand.some(isAtRisk)) return 'unsaved';
    if (atHand.some(({ copy }) => copy === 'saving')) return 'saving';
    return atHand.length < unfinished.length ? 'lost' : 'saved';
  }
}

/** A retry that has not got anywhere yet still shows as waiting, so that the chip does not flicker. */
function isUnderWay({ isActive, problem }: Motion): boolean {
  return isActive && !problem;
}

function sum<T>(items: T[], amount: (item: T) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}
