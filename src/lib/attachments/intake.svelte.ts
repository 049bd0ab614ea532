import { createContext } from 'svelte';
import { formatCount } from '#protocol/format';
import type { AddOptions, Refused, SyncCommands } from '$lib/sync/view';
import { toast } from '$lib/ui/toasts.svelte';
import { leaveOut, takeCensus, type Census } from './bulky-folders';
import { openAll } from './opening';
import type { Found } from './picking';

export interface BulkyQuestion {
  census: Census;
  /** The folders to leave out, or nothing to add no file at all. */
  answer(leftOut?: string[]): void;
}

const NAMED_IN_A_TOAST = 3;

/** The way from a drop, paste or picker to the upload queue, with what the user is asked and told. */
export class Intake {
  questions = $state.raw<BulkyQuestion[]>([]);
  /** Set while the full list of skipped files is open. */
  skipped = $state.raw<Refused[]>();
  #underWay = $state(0);

  constructor(
    private readonly commands: SyncCommands,
    readonly openExtensionSetting: () => void,
  ) {}

  /** Files were handed over and have no chip yet. */
  get isBusy(): boolean {
    return this.#underWay > 0;
  }

  /** Never rejects: whatever goes wrong is shown. */
  async add(finding: Found[] | Promise<Found[]>, options: AddOptions): Promise<void> {
    this.#underWay++;
    try {
      const { picked, unreadable } = await openAll(await this.#narrow(await finding));
      this.#report(unreadable);
      if (picked.length === 0) return;
      const refused = await this.commands.addFiles(picked, options);
      this.#report(refused, { label: 'Settings', run: this.openExtensionSetting });
    } catch (error) {
      toast.error(error);
    } finally {
      this.#underWay--;
    }
  }

  async #narrow(found: Found[]): Promise<Found[]> {
    const census = takeCensus(found);
    if (census.bulky.size === 0) return found;
    const leftOut = await new Promise<string[] | undefined>((answer) => {
      this.questions = [...this.questions, { census, answer }];
    });
    this.questions = this.questions.filter((question) => question.census !== census);
    return leftOut ? leaveOut(found, leftOut) : [];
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

const [useIntake, setIntake] = createContext<Intake>();

export { useIntake };

export function provideIntake(commands: SyncCommands, openExtensionSetting: () => void): Intake {
  return setIntake(new Intake(commands, openExtensionSetting));
}
