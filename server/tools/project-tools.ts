// The one place where the tools are narrowed to a project (S5). No tool knows of the wall.
import { basename, dirname } from 'node:path';
import type { Logger } from 'pino';
import type { Projects } from '../projects/projects';
import type { View } from '../projects/view';
import { folderOfProject, hostOfProject } from '../sandbox/host';
import { ignoring } from '../storage/disk';
import { Folder } from '../workspace/disk/folder';
import type { ToolDeps } from './deps';
import type { Tool } from './tool';

interface Made {
  deps: ToolDeps;
  tools: Tool[];
}

/** Each project's own set of the built-in tools. */
export class ProjectTools {
  /** Resolves when the scratch folders of deleted projects are gone. */
  settled = Promise.resolve();
  readonly #made = new Map<string, Made & { madeFor: string }>();

  constructor(
    private readonly projects: Projects,
    private readonly whole: ToolDeps,
    private readonly make: (deps: ToolDeps) => Tool[],
    log: Logger,
  ) {
    projects.deleted.on(({ id }) => {
      this.#made.delete(id);
      whole.policy.forgetProject(id);
      this.settled = this.settled
        .then(() => this.#removeScratch(id))
        .catch((err: unknown) => log.warn({ err }, "Could not remove a project's scratch folder"));
    });
  }

  /** For its folder as it is now. Outside a project, the toolbox's own tools serve. */
  async of(id: string | undefined): Promise<Made> {
    if (id === undefined) return { deps: this.whole, tools: [] };
    await this.settled;
    const view = await this.projects.viewOf(id);
    const [known, madeFor] = [this.#made.get(id), JSON.stringify(view.project)];
    if (known?.madeFor === madeFor) return known;
    const deps = await narrowed(this.whole, view, id);
    const made = { deps, tools: this.make(deps), madeFor };
    this.#made.set(id, made);
    return made;
  }

  async #removeScratch(id: string): Promise<void> {
    const path = folderOfProject(this.whole.host, id);
    const above = await Folder.open(this.whole.disk, dirname(path)).catch(ignoring('ENOENT'));
    await above?.use((folder) => folder.remove(basename(path)));
  }
}

/** Every field is named, so that a new one cannot reach a project without a decision here. */
async function narrowed(whole: ToolDeps, view: View, id: string): Promise<ToolDeps> {
  const { disk, supervisors, toolkit, runtime, approvals, documents, skills, ownSkills } = whole;
  return {
    // These hold nothing of a project's, or give it only to whoever has the file open.
    ...{ disk, supervisors, toolkit, runtime, approvals, documents, skills, ownSkills },
    workspace: view,
    host: await hostOfProject(whole.host, id, view.folder),
    policy: whole.policy.ofProject(id),
    findings: {
      update: (runId, path, news) => whole.findings.update(runId, view.outer(path), news),
    },
    async findInFiles(query, folder, limit) {
      const found = await whole.findInFiles(query, view.outer(folder), limit);
      if (!found) return undefined;
      const matches = found.matches.flatMap((match) =>
        view.inner(match.key).map((key) => ({ ...match, key })),
      );
      return { matches, unknown: found.unknown.flatMap((path) => view.inner(path)) };
    },
  };
}
