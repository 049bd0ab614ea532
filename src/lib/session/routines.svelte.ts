import { createContext } from 'svelte';
import type { FolderRule, Routine } from '#protocol/routines';
import { Remote } from './remote.svelte';

const RULES_KEY = 'holdall.folder-rules';

/** The routines, and whether their screen is open. */
export class Routines {
  readonly timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  readonly list = new Remote<Routine[]>(
    `/api/routines?timeZone=${encodeURIComponent(this.timeZone)}`,
    'routines',
  );
  isOpen = $state(false);

  /** Kept on the device, so that a share can be sent to one offline. */
  readonly folderRules = $derived(
    this.list.value?.flatMap(({ name, when }) => ('folder' in when ? { name, ...when } : [])) ??
      (JSON.parse(localStorage.getItem(RULES_KEY) ?? '[]') as (FolderRule & { name: string })[]),
  );

  constructor() {
    $effect(() => {
      try {
        localStorage.setItem(RULES_KEY, JSON.stringify(this.folderRules));
      } catch {
        // Storage is full, and the last list stays.
      }
    });
  }
}

export const [useRoutines, provideRoutines] = createContext<Routines>();
