import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import type { Notice } from '#protocol/notices';
import { newId } from '#protocol/schema';
import { readConfig } from '../../server/config';
import { openHoldall } from '../../server/holdall';
import type { CoreDeps } from '../../server/storage/core-deps';
import { readAt } from '../../server/storage/durable';
import type { Author, CommandOptions } from '../../server/workspace/authors';
import { openFiles, type FilesOptions } from '../../server/open-files';
import { parsePath } from '../../server/workspace/path';
import { scratchFolder, testCoreDeps } from './core-deps';
import { bearer, request } from './http';

/** A folder as plain data: files as Latin-1 text, `name/` for folders, `-> target` for links. */
export function snapshot(root: string, prefix = '') {
  const found: Record<string, string> = {};
  for (const child of fs.readdirSync(root, { withFileTypes: true })) {
    const [path, name] = [join(root, child.name), prefix + child.name];
    if (child.isDirectory()) Object.assign(found, { [`${name}/`]: '' }, snapshot(path, `${name}/`));
    else if (child.isSymbolicLink()) found[name] = `-> ${fs.readlinkSync(path)}`;
    else found[name] = fs.readFileSync(path, 'latin1');
  }
  return found;
}

/** Reaches the workspace as any other program on the server would. */
function fromOutside({ layout, notices }: CoreDeps) {
  fs.mkdirSync(layout.workspace, { recursive: true });
  const heard: Notice[] = [];
  notices.on((notice) => heard.push(notice));
  const at = (path: string) => join(layout.workspace, path);
  return {
    heard,
    at,
    read: (path: string) => fs.readFileSync(at(path), 'utf8'),
    tree: () => snapshot(layout.workspace),
    put(contents: Record<string, string | Uint8Array>) {
      for (const [path, content] of Object.entries(contents)) {
        fs.mkdirSync(dirname(at(path)), { recursive: true });
        fs.writeFileSync(at(path), content);
      }
    },
  };
}

/** The workspace with its watcher, trash and checkpoints, on a real disk. */
export function testFiles(options: FilesOptions = {}, core = testCoreDeps()) {
  const outside = fromOutside(core);
  const files = openFiles(core, options);
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= files.close());
  onTestFinished(close);
  const sh = (script: string) => execFileSync('sh', ['-c', script], { cwd: outside.at('') });
  function beginTurn() {
    const runId = newId();
    const author: Author = { kind: 'run', runId };
    const turn = files.checkpoints.begin(runId);
    const command = (work: () => unknown, options?: CommandOptions) =>
      files.workspace.whileCommandRuns(author, async () => void (await work()), options);
    return { runId, author, command, finish: () => turn.finish() };
  }
  return {
    ...core,
    ...files,
    ...outside,
    watcher: files.workspace.watcher,
    close,
    sh,
    beginTurn,
    versionOf: async (path: string) => (await files.workspace.describe(parsePath(path)))!.version,
    async turnOf(script: string, options?: CommandOptions) {
      const turn = beginTurn();
      await turn.command(() => sh(script), options);
      return turn.finish();
    },
    /** The contents of a file's versions, newest first. */
    async textsOf(path: string) {
      const textOf = async ({ id }: { id: string }) => {
        const { file, state } = await files.versions.open(id);
        return (await readAt(file, 0, state.size).finally(() => file.close())).toString();
      };
      return Promise.all((await files.versions.list(parsePath(path))).map(textOf));
    },
  };
}

/** Dependencies whose workspace is on the memory file system, apart from its state folder. */
export function foundationOnTwoMounts() {
  const core = testCoreDeps();
  const { workspace, state } = core.layout;
  fs.symlinkSync(scratchFolder('/dev/shm'), workspace);
  expect(fs.statSync(workspace).dev).not.toBe(fs.statSync(state).dev);
  return core;
}

/** The whole server in this process, asked over a real socket as its owner. */
export async function testFileRoutes() {
  const token = 'the-owner-token-of-the-tests';
  const dir = scratchFolder();
  const config = readConfig(['--dir', dir, '--port', '0'], { HOLDALL_TOKEN: token });
  const { deps, port, close } = await openHoldall(config, pino({ level: 'silent' }));
  onTestFinished(close);
  const url = `http://127.0.0.1:${port}`;
  const ask = (method: string, path: string, headers = {}, body?: string | Uint8Array) =>
    request(url, { method, path, headers: { ...bearer(token), ...headers }, body });
  return { ...deps, ...fromOutside(deps), url, token, ask };
}
