import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { programArguments } from '../storage/programs';
import { JOB_FILE, REPORT_FD, type Job, type Report } from './job';
import { kill } from './process-tree';

export interface JobRequest extends Job {
  /** Written to the job's private folder, where the command can read but not change them. */
  files: Record<string, string>;
  /** The server's own proxy, through which the sandbox's filter reaches allowed hosts. */
  proxyEnvironment: Record<string, string>;
  signal?: AbortSignal;
  /** Standard output and standard error, interleaved. The command waits while this does. */
  onOutput: (bytes: Buffer) => Promise<void> | void;
}

/** Resolves once no process of the job is left. */
export async function runJob(request: JobRequest): Promise<Report> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'holdall-job-')));
  try {
    const { policy, environment, timeoutSeconds } = request;
    const job: Job = {
      policy: policy && { ...policy, readable: [...policy.readable, folder] },
      environment,
      timeoutSeconds,
    };
    const files = Object.entries({ ...request.files, [JOB_FILE]: JSON.stringify(job) });
    await Promise.all(files.map(([name, content]) => writeFile(join(folder, name), content)));
    request.signal?.throwIfAborted();
    return await superviseIn(folder, request);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function superviseIn(folder: string, request: JobRequest): Promise<Report> {
  const supervisor = spawn(process.execPath, programArguments('sandbox/supervisor'), {
    cwd: folder,
    env: { ...request.environment, ...request.proxyEnvironment, TMPDIR: folder },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  });
  const stop = (): void => void supervisor.stdin.destroy();
  request.signal?.addEventListener('abort', stop);
  try {
    const [report, complaint] = await Promise.all([
      text(supervisor.stdio[REPORT_FD] as Readable),
      text(supervisor.stderr),
      forward(supervisor.stdout, request.onOutput),
      once(supervisor, 'exit'),
    ]);
    if (report) return JSON.parse(report) as Report;
    if (supervisor.pid) kill(-supervisor.pid);
    return { ending: 'not-started', reason: complaint.trim() || 'Its supervisor was killed' };
  } finally {
    request.signal?.removeEventListener('abort', stop);
    stop();
  }
}

async function forward(output: Readable, onOutput: JobRequest['onOutput']): Promise<void> {
  for await (const bytes of output) await onOutput(bytes as Buffer);
}
