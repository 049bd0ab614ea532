import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import { isWithin, nameOf } from '#protocol/paths';
import type { Project, ProjectInput } from '#protocol/projects';
import type { CoreDeps } from '../storage/core-deps';
import { statementsOf, type Statements } from '../storage/sqlite';
import { USER } from '../workspace/authors';
import { childOf, folderOf, parsePath, ROOT, TEMP, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import { View } from './view';

export interface StoredProject extends Project {
  folder: WorkspacePath;
}

type Row = Omit<StoredProject, 'problem'> & { folderId: string | null };

const SELECT = 'SELECT id, name, folder, folder_id AS folderId FROM projects';

/** The projects, and where their folders are by now. */
export class Projects {
  /** Within the commit that deletes one. */
  readonly deleted = new Emitter<StoredProject>();
  readonly saved = new Emitter<StoredProject>();
  readonly #sql: Statements;
  #willKeepUp = false;
  #lastListed: string;

  constructor(
    private readonly core: CoreDeps,
    private readonly workspace: Workspace,
  ) {
    this.#sql = statementsOf(core.database);
    this.#lastListed = JSON.stringify(this.list());
    workspace.root.wallAround = (path) => this.at(path)?.folder;
    workspace.catalogue.feed.grew.on(() => {
      if (this.#willKeepUp) return;
      this.#willKeepUp = true;
      // Soon, as a folder that is renamed and then deleted must be missed under its last name.
      Promise.resolve()
        .then(() => this.#keepUp())
        .catch((err: unknown) => core.log.warn({ err }, "Could not follow the projects' folders"));
    });
  }

  /** By name, and as the catalogue last saw their folders. */
  list(): StoredProject[] {
    const rows = this.#sql<Row>(`${SELECT} ORDER BY name COLLATE NOCASE`).all();
    const all = rows.map((row) => this.#follow(row));
    return all.map((project) => {
      const problem = project.problem ?? overlapOf(project, all);
      return problem ? { ...project, problem } : project;
    });
  }

  get(id: string): StoredProject {
    const project = this.list().find((each) => each.id === id);
    if (project) return project;
    throw new HoldallError('not-found', 'There is no such project. It may have been deleted');
  }

  /** Where the catalogue last saw its folder, whether or not that is usable. */
  lastFolderOf(id: string | undefined): WorkspacePath | undefined {
    const row = id ? this.#sql<Row>(`${SELECT} WHERE id = ?`).get(id) : undefined;
    return row && this.#follow(row).folder;
  }

  /** The one that `path` is in. */
  at(path: string): StoredProject | undefined {
    return this.list().findLast(({ folder }) => isWithin(path, folder));
  }

  /** As `lastFolderOf`, but where it is on disk now. */
  async locate(id: string | undefined): Promise<WorkspacePath | undefined> {
    const folder = this.lastFolderOf(id);
    if (!folder) return undefined;
    const { catalogue } = this.workspace;
    const known = catalogue.entries.get(folder);
    const there = known && (await this.workspace.describe(known.path).catch(() => undefined));
    if (!there || there.isLink || there.version !== known.state.version) await catalogue.catchUp();
    return this.lastFolderOf(id);
  }

  /** The workspace itself for no project. Throws if the folder is unusable. */
  async folderOf(id: string | undefined): Promise<WorkspacePath> {
    if (id === undefined) return ROOT;
    await this.locate(id);
    const { folder, problem } = this.get(id);
    if (problem) throw new HoldallError('conflict', problem);
    return folder;
  }

  /** What a run in this project, or in none, may see now. */
  async viewOf(id: string | undefined): Promise<View> {
    if (id === undefined) return new View(this.workspace);
    const path = await this.folderOf(id);
    const version = this.workspace.catalogue.entries.get(path)?.state.version ?? '';
    return new View(this.workspace, { ...this.get(id), path, version });
  }

  /** Makes the folder if it is new. */
  async put(id: string, { name, folder: typed }: ProjectInput): Promise<StoredProject> {
    const { workspace } = this;
    const folder = await workspace.root.resolve(
      await this.#asSpelled(parsePath(typed.trim(), workspace.root.location)),
    );
    if (folder === ROOT || isWithin(folder, TEMP)) {
      const what = folder === ROOT ? 'the whole workspace' : `in ${TEMP}, where uploads land`;
      throw new HoldallError('bad-request', `A project needs a folder of its own, not ${what}`);
    }
    const assertApart = (): void => {
      const overlap = overlapOf({ id, name, folder }, this.list());
      if (overlap) throw new HoldallError('conflict', overlap);
    };
    await workspace.catalogue.catchUp();
    assertApart();
    if ((await workspace.stat(folder))?.kind === 'file') {
      throw new HoldallError('not-a-folder', `${folder} is a file, not a folder`);
    }
    await workspace.makeFolder(folder, USER);
    await workspace.catalogue.look([folder]);
    assertApart();
    this.#sql('INSERT OR REPLACE INTO projects VALUES (?, ?, ?, NULL)').run(id, name, folder);
    const project = this.get(id);
    this.saved.emit(project);
    this.#keepUp();
    return project;
  }

  /** Its files and chats stay. */
  delete(id: string): void {
    const project = this.get(id);
    this.core.database.transaction(() => {
      this.#sql('DELETE FROM projects WHERE id = ?').run(id);
      this.deleted.emit(project);
    })();
    this.#keepUp();
  }

  #keepUp(): void {
    this.#willKeepUp = false;
    const listed = JSON.stringify(this.list());
    if (listed !== this.#lastListed) this.core.notices.emit({ topic: 'projects' });
    this.#lastListed = listed;
  }

  /** "clients/acme" means the folder Clients, and no new one beside it. */
  async #asSpelled(path: WorkspacePath): Promise<WorkspacePath> {
    const found = await this.workspace.find(path);
    return found?.entry.path ?? childOf(await this.#asSpelled(folderOf(path)), nameOf(path));
  }

  /** A folder that comes back, from the trash or a backup, has its old path and a new id. */
  #follow({ folderId, ...project }: Row): StoredProject {
    const { entries } = this.workspace.catalogue;
    const found = entries.byId(folderId ?? '') ?? entries.get(project.folder);
    if (found?.state.kind !== 'folder') {
      const advice = 'Bring it back, or choose another folder for the project';
      const problem = `${project.folder}, the folder of ${project.name}, is missing. ${advice}`;
      return { ...project, problem };
    }
    if (found.id !== folderId || found.path !== project.folder) {
      const update = this.#sql('UPDATE projects SET folder = ?, folder_id = ? WHERE id = ?');
      update.run(found.path, found.id, project.id);
    }
    return { ...project, folder: found.path };
  }
}

function overlapOf({ id, folder }: StoredProject, all: StoredProject[]): string | undefined {
  const other = all.find(
    (each) => each.id !== id && (isWithin(folder, each.folder) || isWithin(each.folder, folder)),
  );
  if (!other) return undefined;
  const how = isWithin(folder, other.folder) ? 'is inside' : 'holds';
  const relation = folder === other.folder ? 'is' : `${how} ${other.folder},`;
  return `${folder} ${relation} the folder of the project ${other.name}. Projects cannot share files: keep their folders side by side`;
}
