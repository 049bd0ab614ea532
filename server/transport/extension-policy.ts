import type { ExtensionSetting } from '#protocol/access';
import { HoldallError } from '#protocol/errors';
import { AllowedFileExtensions, DEFAULT_ALLOWED_EXTENSIONS } from '#protocol/extensions';
import type { Setting, Settings } from '../storage/settings';

/** The list in force (U9): the environment's if it has one, else the one set in the app. */
export class ExtensionPolicy {
  readonly #stored: Setting<string>;
  #current: AllowedFileExtensions;

  constructor(
    settings: Settings,
    private readonly fixed: AllowedFileExtensions | undefined,
  ) {
    this.#stored = settings.define('allowed-extensions', DEFAULT_ALLOWED_EXTENSIONS);
    this.#current = fixed ?? new AllowedFileExtensions(this.#stored.get());
  }

  get current(): AllowedFileExtensions {
    return this.#current;
  }

  describe(): ExtensionSetting {
    return { list: this.#current.list, isFixed: this.fixed !== undefined };
  }

  change(list: string): void {
    if (this.fixed) {
      const message = 'The list is set by HOLDALL_ALLOWED_EXTENSIONS on the server';
      throw new HoldallError('conflict', message);
    }
    const previous = this.#current;
    // Listeners of the stored setting read `current`, so it changes first.
    this.#current = new AllowedFileExtensions(list.trim() || DEFAULT_ALLOWED_EXTENSIONS);
    try {
      this.#stored.set(this.#current.list);
    } catch (error) {
      this.#current = previous;
      throw error;
    }
  }
}
