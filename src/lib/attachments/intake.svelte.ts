import { createContext } from 'svelte';
import { formatCount } from '#protocol/format';
import { joinPath, UPLOADS_FOLDER } from '#protocol/paths';
import { useProjects } from '$lib/session/projects.svelte';
import type { Session } from '$lib/session/session.svelte';
import type { AddOptions, Chip, Picked, Refused, Supplied } from '$lib/sync/view';
import { lostChipsAt } from '$lib/sync/view-queries';
import { toast } from '$lib/ui/toasts.svelte';
import { leaveOut, takeCensus, type Census } from './bulky-folders';
import { chipTitle } from './chip-status';
import { existingFolders } from './existing-folders';
import { listAll, openAll, OPENED_AT_ONCE } from './opening';
import type { Found } from './picking';

export interface BulkyQuestion {
  census: Census;
  /** The folders to leave out, or nothing to add no file at all. */
  answer(leftOut?: string[]): void;
}

export interface UpdateQuestion {
  existing: string[];
  /** The folders to update, or nothing to add no file at all. */
  answer(update?: string[]): void;
}

const NAMED_IN_A_TOAST = 3;

/** The way from a drop, paste or picker to the upload queue, with what the user is asked and told. */
export class Intake {
  readonly #projects = useProjects();
  questions = $state.raw<(BulkyQuestion | UpdateQuestion)[]>([]);
  /** Set while the full list of skipped files is open. */
  skipped = $state.raw<Refused[]>();
  #underWay = $state(0);

  constructor(
    private readonly session: Session,
    readonly openExtensionSetting: () => void,
  ) {}

  /** Files were handed over, and have no chip yet. */
  get isBusy(): boolean {
    return this.#underWay > 0;
  }

  /** Never rejects: whatever goes wrong is shown. */
  async add(finding: Found[] | Promise<Found[]>, options: AddOptions): Promise<void> {
    const { place, into = UPLOADS_FOLDER } = options;
    const projectId = this.#projects.idOf(place.in === 'draft' ? place.draftId : undefined);
    const top = this.#projects.all.find(({ id }) => id === projectId)?.folder ?? '';
    this.#underWay++;
    try {
      const found = await this.#narrow(await finding);
      const lost = lostChipsAt(this.session.view, place, into);
      // A lost file is known by its size too, which takes opening it.
      const opensFirst = found.length <= OPENED_AT_ONCE || lost.length > 0;
      const drop = opensFirst ? await openAll(found) : listAll(found);
      this.#report(drop.unreadable);
      const picked = await this.#recover(drop.picked, lost);
      if (picked.length === 0) return;
      const existing = await existingFolders(picked, joinPath(top, into), this.session.store);
      const update = existing.length > 0 ? await this.#ask({ existing }) : [];
      if (!update) return;
      const { commands } = this.session;
      const refused = await commands.addFiles(picked, { ...options, projectId, update });
      this.#report(refused, { label: 'Settings', run: this.openExtensionSetting });
      // The chips stand for the rest from here on, so a slow drive holds up no message.
      if (drop.parts) void this.#supply(drop.parts);
    } catch (error) {
      toast.error(error);
    } finally {
      this.#underWay--;
    }
  }

  /** Adds nothing but what the chip has lost. Never rejects. */
  async addAgain(found: Found[], chip: Chip): Promise<void> {
    try {
      const { picked, unreadable } = await openAll(await this.#narrow(found));
      this.#report(unreadable);
      const others = await this.#recover(picked, [chip]);
      if (others.length > 0 && others.length === picked.length) {
        toast.error(`That is not ${chipTitle(chip)} as it was first added: a name or size differs`);
      }
    } catch (error) {
      toast.error(error);
    }
  }

  /** Reads on while a part is being stored. */
  async #supply(parts: AsyncIterable<Supplied[]>): Promise<void> {
    for await (const part of parts) this.session.commands.supplyFiles(part).catch(toast.error);
  }

  /** Gives what belongs to none of these chips. */
  async #recover(picked: Picked[], lost: Chip[]): Promise<Picked[]> {
    if (lost.length === 0) return picked;
    const others = await this.session.commands.addAgain(
      picked,
      lost.map(({ id }) => id),
    );
    return others.flatMap((index) => picked[index] ?? []);
  }

  async #narrow(found: Found[]): Promise<Found[]> {
    const census = takeCensus(found);
    if (census.bulky.size === 0) return found;
    const leftOut = await this.#ask({ census });
    return leftOut ? leaveOut(found, leftOut) : [];
  }

  #ask(about: { census: Census } | { existing: string[] }): Promise<string[] | undefined> {
    return new Promise((resolve) => {
      const answer = (folders?: string[]): void => {
        this.questions = this.questions.filter((question) => question.answer !== answer);
        resolve(folders);
      };
      this.questions = [...this.questions, { ...about, answer }];
    });
  }

  #report(skipped: Refused[], remedy?: { label: string; run: () => void }): void {
    const pathsByMessage: Record<string, string[]> = {};
    for (const { message, path } of skipped) (pathsByMessage[message] ??= []).push(path);
    for (const [message, paths] of Object.entries(pathsByMessage)) {
      if (paths.length <= NAMED_IN_A_TOAST) {
        toast.error(message, { detail: `Skipped ${paths.join(', ')}`, action: remedy });
      } else {
        const action = { label: 'Show', run: () => (this.skipped = skipped) };
        toast.error(message, { detail: `Skipped ${formatCount(paths.length, 'file')}`, action });
      }
    }
  }
}

export const [useIntake, provideIntake] = createContext<Intake>();
