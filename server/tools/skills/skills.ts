import { constants } from 'node:fs';
import { cp, mkdir, open, readdir, realpath, rm, stat, type FileHandle } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { KiB } from '#protocol/limits';
import { isWithin } from '#protocol/paths';
import type { Skill, SkillList, SkillProblem } from '#protocol/tools';
import { installation } from '../../installation';
import { explain, ignoring } from '../../storage/disk';
import { readAt } from '../../storage/durable';
import type { Layout } from '../../storage/layout';
import { MANIFEST_FILE, parseManifest, plainNameOf } from './manifest';

const FRONT_MATTER_BYTES = 16 * KiB;

export interface InstalledSkill extends Skill {
  /** Absolute and free of links. Commands can read it and run its scripts. */
  folder: string;
  /** Of its entry among the skills, which its own `name` need not match. */
  folderName: string;
  isManual: boolean;
}

/** Reads both skill folders afresh each time, so that a new skill needs no restart. */
export class Skills {
  constructor(private readonly layout: Layout) {}

  /** Replaces the system skills with those of this release. */
  async install(): Promise<void> {
    const { skills, systemSkills } = this.layout;
    await mkdir(skills, { recursive: true });
    await rm(systemSkills, { recursive: true, force: true });
    await cp(installation.skillsFolder, systemSkills, { recursive: true });
  }

  async list(): Promise<SkillList> {
    const { skills, problems } = await this.scan();
    return {
      skills: skills.map(({ name, description, source }) => ({ name, description, source })),
      problems,
    };
  }

  async find(name: string): Promise<InstalledSkill> {
    const { skills, problems } = await this.scan();
    const skill =
      skills.find((each) => each.name === name) ?? skills.find((each) => each.folderName === name);
    if (skill) return skill;
    const problem = problems.find(({ path }) => path.endsWith(`/${name}/${MANIFEST_FILE}`));
    if (problem) {
      throw new HoldallError('unreadable', `${problem.path} is malformed. ${problem.message}`);
    }
    const names =
      skills.flatMap((known) => (known.isManual ? [] : known.name)).join(', ') || 'none';
    const advice = `Skills: ${names}. To open a file, call ReadFile`;
    throw new HoldallError('not-found', `No skill is named "${name}". ${advice}`);
  }

  /** The skills' folders, if any is a link. Every command asks, and reading them all is slow. */
  async linkedFolders(): Promise<string[]> {
    const entries = await readdir(this.layout.skills, { withFileTypes: true }).catch(() => []);
    if (!entries.some((entry) => entry.isSymbolicLink())) return [];
    return (await this.scan()).skills.map(({ folder }) => folder);
  }

  async scan(): Promise<{ skills: InstalledSkill[]; problems: SkillProblem[] }> {
    const skills = new Map<string, InstalledSkill>();
    const problems: SkillProblem[] = [];
    const roots = [
      ['system', this.layout.systemSkills],
      ['user', this.layout.skills],
    ] as const;
    for (const [source, root] of roots) {
      const entries = await readdir(root, { withFileTypes: true }).catch(
        ignoring('ENOENT', 'ENOTDIR', 'EACCES'),
      );
      for (const entry of entries ?? []) {
        if (entry.name.startsWith('.') || entry.isFile()) continue;
        try {
          const folder = await realpath(join(root, entry.name));
          const manifest = await parseManifest(await readFrontMatter(folder), entry.name);
          // A copy of a skill's folder claims the same name, and goes by its folder's.
          const isTaken = skills.get(manifest.name)?.source === source;
          const name = isTaken ? plainNameOf(entry.name) : manifest.name;
          if (skills.get(name)?.source === source)
            throw new HoldallError('conflict', `Another skill is named "${name}"`);
          skills.set(name, { ...manifest, name, source, folder, folderName: entry.name });
        } catch (error) {
          const path = relative(this.layout.dir, join(root, entry.name, MANIFEST_FILE));
          problems.push({ path, message: explain(error).message });
        }
      }
    }
    return { skills: [...skills.values()].sort((a, b) => a.name.localeCompare(b.name)), problems };
  }
}

/** Opens a bundled file. Neither `..` nor a link may lead out of the skill's folder. */
export async function openSkillFile(folder: string, path: string): Promise<FileHandle> {
  const named = resolve(folder, path);
  const real = isWithin(named, folder) ? await realpath(named).catch(ignoring('ENOENT')) : named;
  if (!real) throw new HoldallError('not-found', `The skill has no file ${path}`);
  if (!isWithin(real, folder)) {
    throw new HoldallError('forbidden', "Path must be under the skill's folder");
  }
  if (!(await stat(real)).isFile()) throw new HoldallError('not-a-file', `${path} is not a file`);
  return open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
}

/** What a skill holds beside its instructions, as paths inside its folder. */
export async function bundledFiles(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => path !== MANIFEST_FILE && !/(^|\/)(\.|node_modules\/)/.test(path))
    .sort();
}

async function readFrontMatter(folder: string): Promise<string> {
  const file = await openSkillFile(folder, MANIFEST_FILE);
  try {
    return new TextDecoder().decode(await readAt(file, 0, FRONT_MATTER_BYTES));
  } finally {
    await file.close();
  }
}
