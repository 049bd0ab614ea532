import { cp, lstat, mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { KiB } from '#protocol/limits';
import { assertValidName } from '#protocol/names';
import { isWithin } from '#protocol/paths';
import type { CoreDeps } from '../../storage/core-deps';
import { ignoring } from '../../storage/disk';
import { replaceFile } from '../../storage/durable';
import { shownChange } from '../proposals/content';
import type { Proposals } from '../proposals/proposals';
import { MANIFEST_FILE, parseManifest } from './manifest';
import type { Skills } from './skills';

const MOST_BYTES = 256 * KiB;

/** A text file of one of the owner's skills. */
export interface SkillFile {
  /** The skill's name, or its folder's. */
  name: string;
  path: string;
  text: string;
}

/** Changes the owner's skills. The agent can only propose a change (S7). */
export class OwnSkills {
  readonly #offer: (file: SkillFile & { before: string }, conversationId?: string) => void;

  constructor(
    private readonly core: Pick<CoreDeps, 'layout' | 'notices'>,
    private readonly skills: Skills,
    proposals: Proposals,
  ) {
    this.#offer = proposals.addKind<SkillFile & { before: string }>({
      name: 'skill',
      describe: ({ name, path, text, before }) => ({
        subject: `.agents/skills/${name}/${path}`,
        title: `${before ? 'Change' : 'Save'} ${path === MANIFEST_FILE ? '' : `${path} in `}the skill “${name}”?`,
        effect: 'Every chat can use it, in every project.',
        hunks: shownChange({ text: before }, { text }),
        notes: [],
      }),
      accept: async (file) => {
        const now = await this.read(file.name, file.path).catch(() => '');
        if (now === file.before || now === file.text) return this.save(file);
        throw new HoldallError(
          'conflict',
          'The skill has changed since. Ask for this change again',
        );
      },
    });
  }

  /** The skill and the file that a path names: as Settings spells it, or as ReadSkill does. */
  fileAt(typed: string): Omit<SkillFile, 'text'> | undefined {
    const { dir, skills } = this.core.layout;
    const absolute = resolve(dir, typed.replace(/^~\//, ''));
    if (!isWithin(absolute, skills)) return undefined;
    const [name = '', ...rest] = absolute.slice(skills.length + 1).split('/');
    if (rest.length > 0 && !name.startsWith('.')) return { name, path: rest.join('/') };
    throw new HoldallError('bad-request', `A skill is .agents/skills/NAME/${MANIFEST_FILE}`);
  }

  async propose(file: SkillFile, conversationId?: string): Promise<void> {
    await check(file);
    const before = await this.read(file.name, file.path).catch(() => '');
    this.#offer({ ...file, before }, conversationId);
  }

  async read(name: string, path = MANIFEST_FILE): Promise<string> {
    const { own, builtIn } = await this.#foldersOf(name);
    const text = await readFile(join(builtIn ?? own, path), 'utf8').catch(ignoring('ENOENT'));
    if (text === undefined) throw new HoldallError('not-found', `No skill is named "${name}"`);
    return text;
  }

  /** A change to a built-in skill makes a copy of it, which takes its place. */
  async save(file: SkillFile): Promise<void> {
    await check(file);
    const { own, builtIn } = await this.#foldersOf(file.name);
    if (builtIn) await cp(builtIn, own, { recursive: true, force: false });
    await mkdir(dirname(join(own, file.path)), { recursive: true });
    await replaceFile(join(own, file.path), file.text);
    this.core.notices.emit({ topic: 'settings' });
  }

  async delete(name: string): Promise<void> {
    const { own } = await this.#foldersOf(name);
    if (!(await lstat(own).catch(ignoring('ENOENT')))) {
      throw new HoldallError('not-found', `You have no skill of your own named "${name}"`);
    }
    await rm(own, { recursive: true });
    this.core.notices.emit({ topic: 'settings' });
  }

  async #foldersOf(name: string): Promise<{ own: string; builtIn?: string }> {
    assertValidName(name);
    if (name.startsWith('.')) throw new HoldallError('invalid-name', 'It cannot start with a dot');
    const skill = (await this.skills.scan()).skills.find((each) => each.name === name);
    const own = join(this.core.layout.skills, skill?.folderName ?? name);
    return { own, builtIn: skill?.source === 'system' ? skill.folder : undefined };
  }
}

async function check({ name, path, text }: SkillFile): Promise<void> {
  for (const part of [name, ...path.split('/')]) assertValidName(part);
  if (Buffer.byteLength(text) > MOST_BYTES) {
    throw new HoldallError('too-large', `A skill's file can hold ${MOST_BYTES / KiB} KB of text`);
  }
  if (path === MANIFEST_FILE) await parseManifest(text, name);
}
