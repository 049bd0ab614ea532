// A program of its own, one for each command. It ends the command's processes when the command
// exits, when time is up, and when standard input closes, which it does however the server dies.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as system } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#protocol/errors';
import { JOB_FILE, REPORT_FD, SCRIPT_FILE, type Job, type Report } from './job';
import { endProcessTree, kill, MARK_VARIABLE } from './process-tree';
import { quote } from './shell';

const MOST_REFUSED_HOSTS = 5;
/** Without a sandbox, a process that hid from us can hold the pipe open for ever. */
const DRAIN_MS = 5000;

const folder = process.cwd();
const refusedHosts: string[] = [];
const stop = new AbortController();
const stopped = once(stop.signal, 'abort');
process.stdin.on('close', () => stop.abort()).resume();
process.on('SIGTERM', () => stop.abort());

function noteRefusal(host: string): void {
  if (refusedHosts.length < MOST_REFUSED_HOSTS && !refusedHosts.includes(host)) {
    refusedHosts.push(host);
  }
}

/** Node's own pipes are sockets, on which `echo > /dev/stderr` fails. */
function openPipe(): { reader: Socket; writer: number } {
  execFileSync('mkfifo', ['output']);
  const fd = openSync('output', constants.O_RDONLY | constants.O_NONBLOCK);
  return { writer: openSync('output', 'w'), reader: new Socket({ fd, writable: false }) };
}

async function run(commandLine: string, job: Job): Promise<Report> {
  const { reader, writer } = openPipe();
  const relayed = pipeline(reader, process.stdout).catch(() => stop.abort());
  const child = spawn('bash', ['-c', commandLine], {
    env: { ...job.environment, [MARK_VARIABLE]: folder },
    stdio: ['ignore', writer, writer],
    detached: true,
  });
  closeSync(writer);
  const exited = once(child, 'exit') as Promise<[number, null] | [null, NodeJS.Signals]>;
  const report = await Promise.race<Report>([
    exited.then(([code, signal]) => {
      const exitCode = signal === null ? code : 128 + system.signals[signal];
      return { ending: 'exited', exitCode, refusedHosts };
    }),
    sleep(job.timeoutSeconds * 1000, { ending: 'timed-out', refusedHosts }),
    stopped.then(() => ({ ending: 'stopped', refusedHosts })),
  ]);
  if (child.pid) await endProcessTree(child.pid, folder);
  await Promise.race([relayed, sleep(DRAIN_MS)]);
  return report;
}

async function supervise(): Promise<Report> {
  const job = JSON.parse(readFileSync(JOB_FILE, 'utf8')) as Job;
  const commandLine = `exec bash ${quote(join(folder, SCRIPT_FILE))}`;
  if (!job.policy) return run(commandLine, job);
  const { confine } = await import('./confine');
  const confinement = await confine(commandLine, job.policy, noteRefusal);
  try {
    if (stop.signal.aborted) return { ending: 'stopped', refusedHosts };
    return await run(confinement.commandLine, job);
  } finally {
    await confinement.release();
  }
}

const report = await supervise().catch((error: unknown): Report => {
  return { ending: 'not-started', reason: messageOf(error) };
});
try {
  rmSync(folder, { recursive: true, force: true });
  writeSync(REPORT_FD, JSON.stringify(report));
} finally {
  // Our own group: this process, and whatever is left of the network bridge.
  kill(-process.pid);
}
