// The sandbox for programs that parse untrusted files: no network, no writing, and no file but the
// system's and their own. It needs no network filter, so it does without sandbox-runtime and its
// supervisor, and adds only milliseconds to a start.
import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import type { Logger } from 'pino';
import { isWithin } from '#protocol/paths';
import type { Layout } from '../storage/layout';
import { canonical, hiddenPaths, programFolders, searchPath, type HostOptions } from './host';
import { systemFiles } from './system-files';

export class ParserSandbox {
  #works = false;
  #hasWarned = false;

  constructor(
    private readonly layout: Layout,
    private readonly options: HostOptions,
    private readonly log: Logger,
  ) {}

  /** Where `nice` and the sandbox's program are found. */
  get environment(): Record<string, string> {
    // A workbook's TODAY() is the server's.
    const TZ = Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';
    return { PATH: searchPath(this.layout, this.options), TZ };
  }

  /** `command` in a sandbox that also shows `readable`, or as it is where no sandbox works. */
  async wrap(command: string[], readable: string[]): Promise<string[]> {
    // A failure is not remembered: it may have come from a moment's lack of memory.
    if (!this.#works && (await this.#probe())) this.#works = true;
    return this.#works ? this.#wrap(command, readable) : command;
  }

  async #probe(): Promise<boolean> {
    const [program = '', ...rest] = this.#wrap([process.execPath, '--version'], []);
    try {
      await promisify(execFile)(program, rest, { env: this.environment });
      return true;
    } catch (error) {
      const { stderr, code } = error as { stderr?: string; code?: string };
      const cause = stderr?.trim() || `${program} ${code}`;
      if (!this.#hasWarned) this.log.warn(`Documents are read without a sandbox: ${cause}`);
      this.#hasWarned = true;
      return false;
    }
  }

  #wrap(command: string[], own: string[]): string[] {
    const node = [process.execPath, ...programFolders(dirname(dirname(process.execPath)))];
    const system = systemFiles();
    // Among the system's files a link is there already, and lacks only its target.
    const named = [...node, ...own].flatMap((path) =>
      system.some((folder) => isWithin(path, folder)) ? canonical(path) : [path, canonical(path)],
    );
    const readable = [...new Set([...system, ...named])].filter((path) => existsSync(path));
    const hidden = hiddenPaths(this.layout, this.options).filter(
      (path) => existsSync(path) && readable.some((shown) => isWithin(path, shown)),
    );
    // The rule for a folder comes before those for what is in it, which overrule it.
    const rules = [
      ...readable.map((path) => ({ path, isShown: true })),
      ...hidden.map((path) => ({ path, isShown: false })),
    ].sort((a, b) => a.path.length - b.path.length);
    return [...(process.platform === 'linux' ? bubblewrap(rules) : seatbelt(rules)), ...command];
  }
}

interface Rule {
  path: string;
  isShown: boolean;
}

/** A new session would undo `nice`. With no /dev/tty, the server's terminal is out of reach anyway. */
function bubblewrap(rules: Rule[]): string[] {
  const emptied = rules.filter(({ path, isShown }) => !isShown && statSync(path).isDirectory());
  return [
    ['bwrap', '--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'],
    ['--proc', '/proc', '--chdir', '/'],
    ...['/dev/null', '/dev/urandom'].map((device) => ['--dev-bind', device, device]),
    ...rules.map((rule) =>
      emptied.includes(rule)
        ? ['--tmpfs', rule.path]
        : ['--ro-bind', rule.isShown ? rule.path : '/dev/null', rule.path],
    ),
    ...['/', '/proc', ...emptied.map(({ path }) => path)].map((path) => ['--remount-ro', path]),
    '--',
  ].flat();
}

function seatbelt(rules: Rule[]): string[] {
  const subpath = (path: string): string => `(subpath ${JSON.stringify(canonical(path))})`;
  const profile = [
    '(version 1) (deny default) (allow process-exec process-fork sysctl-read)',
    '(allow signal process-info* (target same-sandbox))',
    '(allow file-read-metadata) (allow file-read-data (literal "/"))',
    ...rules.map(
      ({ path, isShown }) => `(${isShown ? 'allow' : 'deny'} file-read-data ${subpath(path)})`,
    ),
  ];
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n')];
}
