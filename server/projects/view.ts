import type { FileHandle } from 'node:fs/promises';
import { HoldallError } from '#protocol/errors';
import type { Entry } from '#protocol/files';
import { isWithin, joinPath, seenFrom } from '#protocol/paths';
import type { Project } from '#protocol/projects';
import type { Author, CommandOptions } from '../workspace/authors';
import type { Anchor } from '../workspace/disk/confinement';
import type { ByteSource } from '../workspace/disk/transfer';
import { ROOT, type WorkspacePath } from '../workspace/path';
import type { FoundEntry } from '../workspace/reader';
import type { Workspace, WorkspaceEntry } from '../workspace/workspace';
import type { WriteOptions } from '../workspace/writing';

/**
 * The files as a run knows them: all of the workspace, or a project's folder as if it were that (S5).
 * No path that is given has `..`, and no link leads out of a project, so none ends outside.
 */
export class View {
  readonly folder: WorkspacePath;

  constructor(
    private readonly workspace: Workspace,
    readonly project?: Project & Anchor,
  ) {
    this.folder = project?.path ?? ROOT;
  }

  /** On disk. */
  get location(): string {
    return joinPath(this.workspace.root.location, this.folder);
  }

  /** The path in the whole workspace. */
  outer(path: string): WorkspacePath {
    return joinPath(this.folder, path) as WorkspacePath;
  }

  /** Those of these paths in the whole workspace that are in view, as they are called here. */
  inner(...paths: string[]): WorkspacePath[] {
    return seenFrom(this.folder, paths) as WorkspacePath[];
  }

  async stat(path: WorkspacePath): Promise<WorkspaceEntry | undefined> {
    const entry = await this.workspace.stat(this.outer(path)).catch(this.#failed);
    return entry && this.#shown(entry);
  }

  /** An old name may lead to a file that has left the project since. */
  async find(path: WorkspacePath): Promise<FoundEntry | undefined> {
    const found = await this.workspace.find(this.outer(path)).catch(this.#failed);
    if (!found || !isWithin(found.entry.path, this.folder)) return undefined;
    return { ...found, entry: this.#shown(found.entry) };
  }

  async resolve(path: WorkspacePath): Promise<WorkspacePath> {
    const real = await this.workspace.root.resolve(this.outer(path)).catch(this.#failed);
    return this.inner(real)[0] ?? path;
  }

  open(path: WorkspacePath): Promise<FileHandle> {
    return this.workspace.open(this.outer(path)).catch(this.#failed);
  }

  async list(path: WorkspacePath): Promise<WorkspaceEntry[]> {
    return (await this.workspace.list(this.outer(path)).catch(this.#failed)).map(this.#shown);
  }

  async *walk(
    path: WorkspacePath,
    options: Parameters<Workspace['walk']>[1],
  ): AsyncGenerator<WorkspaceEntry> {
    for await (const entry of this.workspace.walk(this.outer(path), options)) {
      yield this.#shown(entry);
    }
  }

  /** At any depth, as the catalogue last saw it. */
  catalogued(folder: WorkspacePath): { path: WorkspacePath; kind: string }[] {
    const entries = this.workspace.catalogue.entries.below(this.outer(folder));
    return entries.map(({ path, state }) => this.#shown({ path, kind: state.kind }));
  }

  async write(
    path: WorkspacePath,
    content: ByteSource,
    author: Author,
    options: WriteOptions = {},
  ): Promise<WorkspaceEntry> {
    const anchored = { ...options, within: this.project };
    const written = this.workspace.write(this.outer(path), content, author, anchored);
    return this.#shown(await written.catch(this.#failed));
  }

  assertNewName(path: WorkspacePath, kind: Entry['kind']): Promise<void> {
    return this.workspace.assertNewName(this.outer(path), kind).catch(this.#failed);
  }

  /** A command may wait hours for approval, and another client's folder take the path meanwhile. */
  whileCommandRuns<T>(author: Author, work: () => Promise<T>, options: CommandOptions): Promise<T> {
    const { workspace, project: within } = this;
    const anchored = (): Promise<T> => workspace.root.inFolder(this.folder, work, { within });
    return workspace.whileCommandRuns(author, within ? anchored : work, options);
  }

  readonly #shown = <T extends { path: WorkspacePath }>(entry: T): T => {
    return { ...entry, path: this.inner(entry.path)[0] };
  };

  /** A model would take the path in a message for one that it can use. */
  readonly #failed = (error: unknown): never => {
    if (!this.project || !(error instanceof HoldallError)) throw error;
    const message = error.message.replace(`${this.folder}/`, '');
    throw new HoldallError(error.code, message, { cause: error });
  };
}
