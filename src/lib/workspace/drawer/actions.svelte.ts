import { createContext } from 'svelte';
import { hasCode, HoldallError } from '#protocol/errors';
import { AllowedFileExtensions } from '#protocol/extensions';
import { ancestorsOf, parentOf } from '#protocol/paths';
import type { Intake } from '$lib/attachments/intake.svelte';
import type { Found } from '$lib/attachments/picking';
import type { Attachable } from '../context.svelte';
import { assertCreatable, assertMovable } from '../model/checks';
import type { Files } from '../model/files.svelte';
import type { Item } from '../model/item';

export type Question =
  | { about: 'create'; kind: 'file' | 'folder'; folder: string }
  | { about: 'rename' | 'move' | 'delete' | 'history'; item: Item }
  | { about: 'replace' | 'make-way'; item: Item; to: string }
  | { about: 'trash' | 'temp' };

/** Past this a slow link is not waited for. The server checks again anyway. */
const LISTING_PATIENCE_MS = 1500;

/** What the user can do in the drawer. Every change goes through the outbox, online too. */
export class Actions {
  /** The dialog that is open. */
  question = $state.raw<Question>();
  /** The new file that opens straight in the editor. */
  justCreated?: string;

  constructor(
    readonly files: Files,
    private readonly intake: Intake,
    readonly attach: (item: Attachable) => void,
    readonly pickUploads: (folder: string) => void,
  ) {}

  /** Closes a dialog, unless another has taken its place. */
  dismiss(question: Question): void {
    if (this.question === question) this.question = undefined;
  }

  async create(kind: 'file' | 'folder', path: string): Promise<void> {
    const { files } = this;
    await this.#learnWayTo(path);
    assertCreatable(path, (step) => files.find(step));
    if (kind === 'folder') await files.submit({ type: 'make-folder', path });
    else {
      new AllowedFileExtensions(files.session.view.allowedExtensions).assertAllowed(path);
      await files.submit({ type: 'write-file', path, version: null, text: '' });
      this.justCreated = path;
      files.navigation.view(path);
    }
    files.navigation.query = '';
    files.navigation.reveal(path);
  }

  /** Asks first where the name is taken, or where the folder is not there and may be a typo. */
  async move(item: Item, to: string): Promise<void> {
    if (to === item.path) return;
    await this.#learnWayTo(to);
    try {
      assertMovable(item, to, (step) => this.files.find(step));
    } catch (error) {
      if (!hasCode(error, 'name-taken')) throw error;
      this.question = { about: 'replace', item, to };
      return;
    }
    const isMissing = (folder: string): boolean =>
      this.files.folders.has(parentOf(folder)) && !this.files.find(folder);
    if (ancestorsOf(to).some(isMissing)) this.question = { about: 'make-way', item, to };
    else await this.submitMove(item, to, false);
  }

  async submitMove(item: Item, to: string, replace: boolean): Promise<void> {
    const { files } = this;
    this.#assertStillThere(item);
    await files.submit({ type: 'move', path: item.path, version: item.version, to, replace });
    files.follow(item.path, to);
    files.navigation.reveal(to);
  }

  async delete(item: Item): Promise<void> {
    await this.files.delete(item);
  }

  upload(found: Found[] | Promise<Found[]>, folder: string): void {
    if (folder) this.files.navigation.expanded.add(folder);
    void this.intake.add(found, { place: { in: 'drawer' }, into: folder });
  }

  #assertStillThere({ path }: Item): void {
    if (!this.files.folders.has(parentOf(path)) || this.files.find(path)) return;
    throw new HoldallError('not-found', `${path} is not in the workspace any more`);
  }

  async #learnWayTo(path: string): Promise<void> {
    const { files } = this;
    const walk = async (): Promise<void> => {
      for (const folder of ['', ...ancestorsOf(path)]) {
        if (folder !== '' && files.find(folder)?.kind !== 'folder') return;
        const onServer = files.serverPath(folder);
        await files.listings[files.session.isOnline ? 'load' : 'recall'](onServer);
      }
    };
    await Promise.race([walk(), new Promise((done) => setTimeout(done, LISTING_PATIENCE_MS))]);
  }
}

export const [useActions, provideActions] = createContext<Actions>();
