import { createContext } from 'svelte';
import { hasCode, HoldallError } from '#protocol/errors';
import { AllowedFileExtensions } from '#protocol/extensions';
import { numberedName } from '#protocol/names';
import { ALL_TIME_MS } from '#protocol/operations';
import { ancestorsOf, joinPath, nameOf, parentOf } from '#protocol/paths';
import type { Intake } from '$lib/attachments/intake.svelte';
import type { Found } from '$lib/attachments/picking';
import type { Attachable } from '../context.svelte';
import { assertCreatable, assertMovable } from '../model/checks';
import type { Files } from '../model/files.svelte';
import type { Item } from '../model/item';

export type Question =
  | { about: 'create'; kind: 'file' | 'folder'; folder: string }
  | { about: 'rename' | 'move' | 'delete' | 'history' | 'tracked'; item: Item }
  | { about: 'replace' | 'make-way'; item: Item; to: string }
  | { about: 'trash' | 'turns' | 'temp' };

/** Past this a slow link is not waited for. The server checks again anyway. */
const PATIENCE_MS = 1500;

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
    if (kind === 'folder')
      await this.#throwIfRefused(await files.submit({ type: 'make-folder', path }));
    else {
      new AllowedFileExtensions(files.session.view.allowedExtensions).assertAllowed(path);
      const entryId = await files.submit({ type: 'write-file', path, version: null, text: '' });
      await this.#throwIfRefused(entryId);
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
    else await this.submitMove(item, to);
  }

  async submitMove(item: Item, to: string, replace = false): Promise<void> {
    const { files } = this;
    this.#assertStillThere(item);
    const { path, version } = item;
    const entryId = await files.submit({ type: 'move', path, version, to, replace });
    files.follow(path, to);
    files.navigation.reveal(to);
    await this.#throwIfRefused(entryId, () => files.follow(to, path));
  }

  /** Moves what is in `folder` to its namesake. Two files of one name are both kept. */
  async merge(folder: Item, into: string): Promise<void> {
    const { files } = this;
    await Promise.all([this.#learn(folder.path), this.#learn(into)]);
    const children = files.folders.get(folder.path);
    if (!children || !files.folders.has(into)) {
      throw new HoldallError('unreachable', `Merging ${folder.name} needs the server`);
    }
    for (const child of children.filter(({ path }) => files.find(path))) {
      const { path, version, kind } = child;
      const to = joinPath(into, child.name);
      if (kind === 'folder' && files.find(to)?.kind === 'folder') await this.merge(child, to);
      else await files.submit({ type: 'move', path, version, to: this.freePath(to, kind) });
    }
    const { path, version } = folder;
    await files.submit({ type: 'delete', path, version, unseenMs: ALL_TIME_MS });
  }

  freePath(path: string, kind: Item['kind']): string {
    for (let nth = 1; ; nth++) {
      const name = numberedName(nameOf(path), nth, kind === 'folder' ? kind : 'file');
      if (!this.files.find(joinPath(parentOf(path), name))) return joinPath(parentOf(path), name);
    }
  }

  upload(found: Found[] | Promise<Found[]>, folder: string): void {
    if (folder) this.files.navigation.expanded.add(folder);
    void this.intake.add(found, { place: { in: 'drawer' }, into: folder });
  }

  /** Waits a moment for the server, so that a dialog can stay open on a name that it refuses. */
  async #throwIfRefused(entryId: string, takeBack?: () => void): Promise<void> {
    const { isOnline, sync, commands } = this.files.session;
    if (!isOnline) return;
    await patiently(sync.outcomeOf(entryId)).catch(async (refusal: unknown) => {
      // That one has a notice of its own, which offers to go ahead.
      if (hasCode(refusal, 'version-changed')) return;
      await commands.cancelEntry(entryId);
      takeBack?.();
      throw refusal;
    });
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
        await this.#learn(folder);
      }
    };
    await patiently(walk());
  }

  #learn(folder: string): Promise<void> {
    const { files } = this;
    return files.listings[files.session.isOnline ? 'load' : 'recall'](files.serverPath(folder));
  }
}

function patiently(work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, new Promise((done) => setTimeout(done, PATIENCE_MS))]);
}

export const [useActions, provideActions] = createContext<Actions>();
