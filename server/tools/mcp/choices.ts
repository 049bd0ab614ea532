import type { Setting, Settings } from '../../storage/settings';

/** By the names that the server gives its tools. */
export interface Choice {
  off: string[];
  always: string[];
}

type Stored = { server: string; target: string } & Choice;

/**
 * What the owner chose about each server's tools. It is kept apart from `mcp.json`, so that a pasted
 * text grants nothing, and it ends when a name comes to mean another command or address.
 */
export class Choices {
  readonly #stored: Setting<Stored[]>;

  constructor(settings: Settings) {
    this.#stored = settings.define<Stored[]>('mcp-tools', []);
  }

  of(server: string, target: string): Choice {
    const found = this.#stored.get().find((it) => it.server === server && it.target === target);
    return found ?? { off: [], always: [] };
  }

  set(server: string, target: string, list: keyof Choice, tool: string, isListed: boolean): void {
    const choice = this.of(server, target);
    const tools = [...choice[list].filter((name) => name !== tool), ...(isListed ? [tool] : [])];
    this.#stored.set([...this.#without(server), { ...choice, server, target, [list]: tools }]);
  }

  forget(server: string): void {
    this.#stored.set(this.#without(server));
  }

  #without(server: string): Stored[] {
    return this.#stored.get().filter((stored) => stored.server !== server);
  }
}
