import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, realpathSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BUILT_SERVER } from './server';

/** A real file system of a given size. It lives in a namespace that outlasts the servers on it. */
export async function smallDisk(bytes: number) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'holdall-')));
  const script = `mount -t tmpfs -o size=${bytes} small "$0" && echo mounted && exec cat`;
  const holder = spawn('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, dir]);
  await once(holder.stdout, 'data');
  const enter = [
    'nsenter',
    `--target=${holder.pid}`,
    '--user',
    '--mount',
    '--preserve-credentials',
  ];
  /** Where this process finds what the server has at `path`. */
  const reach = (path: string) => `/proc/${holder.pid}/root${path}`;
  const free = () => statfsSync(reach(dir)).bavail * statfsSync(reach(dir)).bsize;
  return {
    serverOptions: { dir, command: [...enter, ...BUILT_SERVER] },
    reach,
    free,
    /** To the last byte, as another program would. */
    fill(path: string) {
      try {
        appendFileSync(reach(path), Buffer.alloc(free()));
      } catch (error) {
        // The server has taken some of the room meanwhile, so the disk is full all the same.
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    async remove() {
      holder.stdin.end();
      await once(holder, 'exit');
      rmSync(dir, { recursive: true });
    },
  };
}
