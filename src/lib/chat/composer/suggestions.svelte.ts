import Sparkles from '@lucide/svelte/icons/sparkles';
import { messageOf } from '#protocol/errors';
import { nameKey } from '#protocol/names';
import { joinPath, nameOf, parentOf, seenFrom, UPLOADS_FOLDER } from '#protocol/paths';
import type { SkillList } from '#protocol/tools';
import { api } from '$lib/session/api';
import { fileIcon } from '$lib/ui/file-icon';
import type { Icon } from '$lib/ui/icon';
import type { Attachable, Workspace } from '$lib/workspace/context.svelte';
import type { Trigger } from './trigger';

export interface Suggestion {
  /** What goes into the text. */
  value: string;
  label: string;
  detail: string;
  icon: Icon;
  /** What choosing it attaches. */
  entry?: Attachable;
}

export interface Offer {
  trigger: Trigger;
  items: Suggestion[];
  /** Malformed skills, or why nothing could be looked up. */
  problems: string[];
}

const MOST_PATHS = 30;

/** What the composer offers for a `/` or an `@`, and which of it is highlighted. */
export class Suggestions {
  offer = $state.raw<Offer>();
  index = $state(0);
  readonly current = $derived(this.offer?.items[this.index]);
  #trigger?: Trigger;
  /** The last query that turned out to be prose. Nothing that goes on from it is looked up. */
  #prose?: string;

  constructor(private readonly workspace: Workspace) {}

  async update(trigger: Trigger | undefined): Promise<void> {
    this.#trigger = trigger;
    if (!trigger || (this.#prose && trigger.query.startsWith(this.#prose))) return this.close();
    // At once, or an Enter that comes before the answer would replace the sentence with a path.
    if (this.offer) this.#show({ ...this.offer, trigger });
    const finding = trigger.kind === 'skill' ? findSkills(trigger) : this.#findPaths(trigger);
    const found = await finding.catch((error) => ({ items: [], problems: [messageOf(error)] }));
    if (trigger !== this.#trigger) return;
    this.#show({ trigger, ...found });
    // A search ignores a space at the end, so its first matches may not be those with one.
    this.#prose = this.offer || trigger.query.endsWith(' ') ? undefined : trigger.query;
  }

  close(): void {
    this.#trigger = undefined;
    this.offer = undefined;
  }

  move(step: 1 | -1): void {
    const count = this.offer?.items.length;
    if (count) this.index = (this.index + step + count) % count;
  }

  /** Past a space, the text is prose unless it spells out part of a path. */
  #show(offer: Offer): void {
    const typed = nameKey(offer.trigger.query);
    this.index = 0;
    if (!typed.includes(' ')) return void (this.offer = offer);
    const items = offer.items.filter(({ value }) => nameKey(value).includes(typed));
    this.offer = items.length > 0 ? { ...offer, items } : undefined;
  }

  async #findPaths({ query }: Trigger): Promise<Omit<Offer, 'trigger'>> {
    const { workspace } = this;
    const items = (await workspace.searchPaths(query)).slice(0, MOST_PATHS).map((entry) => ({
      // As the chat's model will know it. One from outside its project is copied in.
      value:
        seenFrom(workspace.projects.folder, [entry.path])[0] ||
        joinPath(UPLOADS_FOLDER, nameOf(entry.path)),
      label: nameOf(entry.path),
      detail: parentOf(entry.path),
      icon: fileIcon(entry.path, entry.kind),
      entry,
    }));
    return { items, problems: [] };
  }
}

async function findSkills({ query }: Trigger): Promise<Omit<Offer, 'trigger'>> {
  const { skills, problems } = await api<SkillList>('/api/skills');
  return {
    items: skills
      .filter(({ name }) => name.includes(query.toLowerCase()))
      .map(({ name, description }) => ({
        value: name,
        label: `/${name}`,
        detail: description,
        icon: Sparkles,
      })),
    problems: problems.map(({ path, message }) => `${path}: ${message}`),
  };
}
