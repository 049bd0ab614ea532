import { createContext } from 'svelte';

export const SECTIONS = ['model', 'agent', 'files', 'devices', 'integrations', 'device'] as const;
export type Section = (typeof SECTIONS)[number];

/** Which part of Settings is open, if any. */
export class Settings {
  section = $state<Section>();

  open(section: Section = 'model'): void {
    this.section = section;
  }

  close(): void {
    this.section = undefined;
  }
}

export const [useSettings, provideSettings] = createContext<Settings>();
